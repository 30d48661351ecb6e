"""W3C logs: each line is read by the `#Fields` line before it, wherever reading starts."""
import gzip
import json
import re
import time

import pytest
from harness import BINARY, BROWSER, append, execute
from numbered import START, counts, lines

CHUNK = 4 << 20
USUAL = "date time c-ip cs-method cs-uri-stem cs-uri-query sc-status sc-bytes cs(User-Agent)"
# Its lines also parse by USUAL, but as other pages and with a status of 404.
SWAPPED = "date time c-ip cs-method cs-uri-query cs-uri-stem sc-bytes sc-status cs(User-Agent)"
TIME_ONLY = "time c-ip cs-method cs-uri-stem sc-status cs(User-Agent)"


def header(fields, date="2026-01-05 00:00:00"):
    return ("#Software: Microsoft Internet Information Services 10.0\r\n#Version: 1.0\r\n"
            f"#Date: {date}\r\n#Fields: {fields}\r\n").encode()


def rows(fields, first, last, page="/page", separator=" "):
    def row(number):
        date, clock = time.strftime("%F %T", time.gmtime(START + number // 10)).split()
        values = {"date": date, "time": clock, "c-ip": f"203.0.{number // 250 % 9}.{number % 250}",
                  "cs-method": "GET", "cs-uri-stem": page, "cs-uri-query": "/wrong",
                  "sc-status": "200", "sc-bytes": "404", "cs-cookie": "x" * 1000,
                  "cs(User-Agent)": BROWSER.replace(" ", "+" if separator == " " else "%20")}
        return separator.join(values.get(name, "-") for name in fields.split()) + "\r\n"
    return "".join(map(row, range(first, last))).encode()


def totals(db):
    """Hits and page views by day. A line that is read by the wrong columns is no page view."""
    return {day["day"]: (day["hits"], day["page_views"]) for day in db.items("/v1/days")}


@pytest.mark.threaded
@pytest.mark.parametrize("way", ["file", "gzip", "pipe"])
def test_pitfall_17_fields_change_anywhere_among_the_chunks(db, tmp_path, way):
    content, count = bytearray(), 0
    for part, (border, offset) in enumerate([(2, 0), (3, -95), (4, 1), (7, -200), (8, 500)]):
        fields = (USUAL, SWAPPED)[part % 2] + " cs-cookie"
        content += header(fields)
        more = (border * CHUNK + offset - len(content)) // 1200
        content += rows(fields, count, count + more)
        content += b"\n" * (border * CHUNK + offset - len(content))
        count += more
    content = gzip.compress(content, 1) if way == "gzip" else bytes(content)
    db.import_files("-" if way == "pipe" else append(tmp_path / "iis.log", content),
                    stdin=content if way == "pipe" else b"", env={"CLEOPATRA_THREADS": "5"})
    assert counts(db) == (count, count + 20, 0)
    assert totals(db) == {"2026-01-05": (count, count)}


@pytest.mark.parametrize("cut", [0, 30, 120, 200, 1000])
def test_pitfall_17_an_import_resumes_with_the_fields_in_force(db, tmp_path, cut):
    start = header(USUAL) + rows(USUAL, 0, 600)
    rest = header(SWAPPED) + rows(SWAPPED, 600, 700)
    log = append(tmp_path / "iis.log", start + rest[:cut])
    db.import_files(log)
    db.import_files(append(log, rest[cut:]))
    db.import_lines([(start + rest + rows(SWAPPED, 700, 800)).decode()])
    assert counts(db) == (800, 808, 0)
    assert totals(db) == {"2026-01-05": (800, 800)}


def test_pitfall_17_a_followed_log_keeps_its_fields_over_a_restart(db, tmp_path):
    log = append(tmp_path / "iis.log", header(SWAPPED))
    with db.serve(log) as daemon:
        assert not any(source["problem"] for source in daemon.wait_caught_up()["sources"])
        append(log, rows(SWAPPED, 0, 10))
        daemon.wait_hits(10)
        append(log, header(USUAL))
        daemon.wait_status(lambda status: status["lines"]["read"] == 18)
    append(log, rows(USUAL, 10, 30))
    with db.serve(log) as daemon:
        daemon.wait_hits(30)
    assert totals(db) == {"2026-01-05": (30, 30)}


def test_pitfall_17_other_formats_may_come_between(db):
    cloudfront = b"#Version: 1.0\n#Fields: " + USUAL.encode() + b"\n"
    db.import_files("-", stdin=lines(0, 5) + b"\xef\xbb\xbf" + header(SWAPPED)
                    + rows(SWAPPED, 100, 110) + lines(20, 25)
                    + cloudfront + rows(USUAL, 300, 310, separator="\t"))
    assert totals(db) == {"2026-01-05": (30, 30)}


def test_the_date_directive_stands_in_for_a_date_column(db, tmp_path):
    log = append(tmp_path / "iis.log", header(TIME_ONLY) + rows(TIME_ONLY, 0, 10)
                 + b"#Date: 07-Jan-2026 00:00:00\n" + rows(TIME_ONLY, 0, 5))
    db.import_files(log)
    db.import_files(append(log, rows(TIME_ONLY, 5, 20)))
    days = totals(db)
    assert (days["2026-01-05"], days["2026-01-07"]) == ((10, 10), (20, 20))


def test_times_are_utc_whatever_the_zone_of_the_history(db):
    db.import_files("-", stdin=header(USUAL) + rows(USUAL, 0, 10),
                    settings={"history.timezone": "Pacific/Auckland"})
    assert totals(db) == {"2026-01-06": (10, 10)}


def test_fields_do_not_pass_from_one_file_to_the_next(db, tmp_path):
    result = db.import_files(append(tmp_path / "a", header(USUAL) + rows(USUAL, 0, 10)),
                             append(tmp_path / "b", rows(USUAL, 10, 20)), status=1)
    assert "#Fields" in result.stderr
    assert counts(db) == (10, 14, 0)


@pytest.mark.parametrize("remarks", [0, 2000])
def test_pitfall_04_files_that_share_a_header_or_are_empty_stay_apart(db, tmp_path, remarks):
    shared_start = b"#Remark: the same forty bytes in each file\r\n" * remarks + header(USUAL)
    files = [append(tmp_path / f"{index}.log", content) for index, content in enumerate([
        b"", shared_start, shared_start + rows(USUAL, 0, 50), b"",
        shared_start + rows(USUAL, 100, 150), shared_start + rows(USUAL, 200, 210), shared_start])]
    assert "only a header" in db.import_files(*files).stderr
    append(files[0], shared_start + rows(USUAL, 300, 305))
    append(files[1], rows(USUAL, 400, 407))
    db.import_files(*reversed(files))
    assert counts(db) == (122, 122 + 5 * (remarks + 4), 0)


def test_every_public_w3c_line_is_a_hit(new_db, shared):
    formats = shared / "formats"
    for log in [*formats.glob("beats/iis/*.log"), formats / "matomo/iis.log",
                formats / "matomo/amazon_cloudfront_web.log"]:
        every = log.read_bytes().splitlines()
        db = new_db()
        db.import_files(log)
        assert counts(db) == (sum(line[:1].isdigit() for line in every), len(every), 0), log


def test_cloudfront_lines_need_no_header(db, shared):
    log = shared / "formats/matomo/amazon_cloudfront_web.log"
    db.import_files("-", stdin=log.read_bytes().splitlines()[-1])
    assert totals(db) == {"2014-05-23": (1, 1)}


def test_iis_lines_give_the_fields_that_filebeat_expects(shared, tmp_path):
    compared = 0
    for log in (shared / "formats/beats/iis").glob("*.log"):
        content = log.read_bytes()
        for expected in json.loads(log.with_suffix(".log-expected.json").read_text()):
            before, after = content[:expected["log.offset"]], content[expected["log.offset"]:]
            directives = [line for line in before.splitlines() if line.startswith(b"#")]
            single = append(tmp_path / f"{compared}.log",
                            b"\n".join([*directives, after.splitlines()[0], b""]))
            shown = execute([BINARY, "check", single]).stdout
            assert expected["@timestamp"].replace(".000", "") in shown
            assert f"status {expected['http.response.status_code']}\n" in shown
            assert f"method    {expected['http.request.method']}\n" in shown
            assert f"agent     {expected['user_agent.original'][:60]}" in shown
            if re.fullmatch(r"[\w/.-]+", expected["url.path"], re.ASCII):
                assert re.search(rf"page +[\w.]*{re.escape(expected['url.path'])}\n", shown)
            if network := re.fullmatch(r"([\d.]+\.)\d+", expected["source.address"]):
                assert f"from {network[1]}0/24" in shown
            compared += 1
    assert compared >= 15
