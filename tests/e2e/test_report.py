"""`report` puts a week on one screen."""
import re

import pytest

from harness import log_line

START = 1767571200  # 2026-01-05
ODD = "/[x](y)<b>@here`"


@pytest.fixture(scope="module")
def site(new_db):
    """Steady for two weeks; in the second a forum links to one page, and a script goes missing."""
    lines = []
    for day in range(14):
        for n in range(100 + 60 * (day >= 7)):
            when, client = START + day * 86400 + 30000 + n, f"10.{n}.{day}.1"
            page, referrer = (f"/s{n % 10}/", "-") if n < 100 else (ODD, "https://forum.example/")
            lines += [log_line(page, when, client, referrer=referrer),
                      log_line("/app.js", when, client, status=404 if day == 13 else 200)]
    db = new_db()
    db.import_lines(lines)
    return db


def test_it_names_the_mover_its_cause_and_the_error(site):
    report = site.run("report").stdout
    assert report.startswith("The site from 2026-01-12 to 2026-01-18\n")
    assert re.search(r"160  sessions: \+60% \(\+60 from forum.example", report)
    assert re.search(rf"0 to 60  {re.escape(ODD)}\n +\+60 from forum.example", report)
    assert "160 met 404  /app.js" in report
    assert len(report.splitlines()) <= 50 and max(map(len, report.splitlines())) <= 100


def test_in_markdown_log_text_stays_in_code_spans(site):
    report = site.run("report", "--format", "markdown").stdout
    assert "- **0 to 60** `/[x](y)<b>@here'`" in report
    assert not re.search(r"[<@\[]|forum\.example", re.sub("`[^`]*`", "", report))


def test_other_days(site):
    assert "Nothing moved" in site.run("report", "--to", "2026-01-11").stdout
    assert "no hits on these days" in site.run("report", "--from", "2026-03-01").stdout


@pytest.mark.parametrize("arguments", [
    ["--format", "pdf"], ["--to", "soon"], ["--from", "2026-01-09", "--to", "2026-01-08"]])
def test_a_wrong_option_is_named(site, arguments):
    assert arguments[0] in site.run("report", *arguments, status=2).stderr
