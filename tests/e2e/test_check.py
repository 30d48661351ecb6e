"""`check`: what it shows of a log, and that the rules it suggests work when pasted."""
import gzip
import random
import re

import pytest

from harness import append, log_line

NOON = 1767614400
SUGGESTED = "# Suggested settings"


def browsing(page, visitors=120):
    """Each visitor sees the home page and four of `page(generator, visitor)`."""
    generator = random.Random(1)
    return [log_line(page(generator, visitor) if step else "/",
                     NOON + 200 * step + generator.randrange(150), f"{20 + visitor}.1.2.3")
            for visitor in range(visitors) for step in range(5)]


def polling(page, visitors):
    return [log_line(page, NOON + 30 * beat, f"{20 + visitor}.1.2.3")
            for visitor in range(visitors) for beat in range(60)]


def check(db, lines, *arguments, **options):
    return db.run("check", "-", *arguments, stdin="".join(lines), **options).stdout


def test_it_shows_fields_and_reasons_but_no_address_and_creates_nothing(db):
    text = check(db, [log_line("/a?secret=1", referrer="https://example.org/from"),
                      log_line("/a.css", agent="Googlebot/2.1", status=404),
                      log_line().replace("Jan", "Foo")])
    for part in ("combined (2 lines)", "2 parsed, 0 skipped, 1 rejected", "2026-01-05T12:00:00Z",
                 "203.0.113.0/24", "page      /a\n", "asset     /a.css", "status 404", "GET",
                 "https://example.org/from", "Firefox", "robot     Googlebot", "bad_time"):
        assert part in text
    assert not re.search(r"203\.0\.113\.7|secret|note:", text)
    assert list(db.path.parent.iterdir()) == []


def test_no_control_character_reaches_the_terminal(db, tmp_path):
    evil = "\x1b[2J\x07\x9b\\x1b\\n"
    log = append(tmp_path / "a\x1b.log", [log_line(f"/{evil}", agent=evil, referrer=evil), evil])
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", db.run("check", log).stdout)


@pytest.mark.parametrize("content", [None, "", "no access line\n"])
def test_a_log_without_a_hit_fails_and_the_others_are_still_shown(db, tmp_path, content):
    bad, good = tmp_path / "bad.log", append(tmp_path / "good.log", log_line())
    if content is not None:
        append(bad, content)
    result = db.run("check", bad, good, status=1)
    assert "bad.log" in result.stderr and "1 parsed" in result.stdout


def test_settings_are_validated_without_a_log(db):
    assert "valid" in db.run("check").stdout
    assert "log.timezone" in db.run("check", settings={"log.timezone": "Mars"}, status=2).stderr
    assert "token_file" in db.run("check", settings={"api.token_file": "gone"}, status=1).stderr


def test_it_takes_the_logs_of_the_settings_beside_a_running_daemon(db, tmp_path):
    main = append(tmp_path / "main.log", "")
    append(tmp_path / "main.log.1", log_line("/rotated"))
    append(tmp_path / "shop.log", log_line("/cart"))
    with db.serve(main, settings={"pages.ignore": "/rotated"}) as daemon:
        daemon.wait_hits(1)
        text = db.run("check", settings={
            "log.paths": main, "site shop.example.paths": tmp_path / "shop*"}).stdout
    assert "ignored   /rotated" in text and "shop.example/cart" in text


def test_a_large_log_is_sampled_and_a_plain_one_at_both_ends(db, tmp_path):
    content = (log_line() * 100000 + log_line().split(' "-"')[0] + "\n").encode()
    plain = db.run("check", append(tmp_path / "a.log", content)).stdout
    packed = db.run("check", append(tmp_path / "a.gz", gzip.compress(content, 1))).stdout
    assert "common (1 line)" in plain and "common" not in packed
    for text in plain, packed:
        assert 50000 < int(re.search(r"(\d+) parsed, 0 skipped, 0 rejected", text)[1]) < 60000


def test_an_archive_that_is_cut_off_shows_what_it_has(db, tmp_path):
    packed = gzip.compress("".join(log_line(f"/{i}") for i in range(9000)).encode())
    text = db.run("check", append(tmp_path / "a.gz", packed[:-2000])).stdout
    assert "note: it " in text and " 0 rejected" in text


def test_it_names_what_is_missing(db):
    text = check(db, [log_line(client=f"10.0.0.{i}").split(' "-"')[0] + "\n" for i in range(99)])
    assert "no user agent" in text and "log.trusted_proxies" in text


def test_times_without_an_offset_are_noted_until_the_zone_is_set(db):
    lines = [log_line().replace(" +0000", "")]
    assert "no offset" in check(db, lines)
    text = check(db, lines, settings={"log.timezone": "Asia/Tokyo"})
    assert "no offset" not in text and "T03:00:00Z" in text


@pytest.mark.parametrize("lines, pages", [
    (browsing(lambda *_: "/a") + polling("/api/unread", 9) + polling("/healthz", 9), {"/", "/a"}),
    (browsing(lambda r, _: f"/order/{r.randrange(9999)}.html"), {"/", "/order/:id.html"}),
    (browsing(lambda r, _: r.choice([f"/s/x{r.randrange(10**8):08}", "/s/everything"])),
     {"/", "/s/:id", "/s/everything"}),
    (browsing(lambda r, v: f"/i.php?p={r.randrange(5)}&visit={v}&utm_term={r.randrange(5)}"),
     {"/"} | {f"/i.php?p={i}" for i in range(5)}),
    (["#Fields: date time c-ip cs-method cs-uri-stem cs-uri-query sc-status\n"]
     + [f"2026-01-05 12:00:00 {20 + i}.1.2.3 GET /i.asp id={i % 5} 200\n" for i in range(60)],
     {f"/i.asp?id={i}" for i in range(5)}),
], ids=["polled", "numbers", "tokens", "query", "w3c"])
def test_a_suggestion_works_when_pasted(db, tmp_path, lines, pages):
    text = check(db, lines)
    config = append(tmp_path / "pasted.conf", text[text.index(SUGGESTED):])
    assert SUGGESTED not in check(db, lines, "--config", config)
    db.import_files(append(tmp_path / "a.log", lines), "--config", config,
                    settings={"history.min_sessions": 1, "history.max_depth": 1})
    assert {row["path"] for row in db.items("/v1/paths")} == pages


@pytest.mark.parametrize("lines", [
    browsing(lambda *_: "/pricing") + polling("/pricing", 10),
    browsing(lambda r, _: f"/chapter/{r.randrange(35)}"),
    browsing(lambda r, v: f"/find?q={r.randrange(9)}&visit={v}"),
], ids=["monitored", "numbered", "searched"])
def test_nothing_is_suggested_for_ordinary_pages(db, lines):
    assert SUGGESTED not in check(db, lines)
