"""The warnings of /v1/status: each comes with its cause, and not without."""
import pytest

from harness import BROWSER, append, log_line

NOON = 1767614400


def visits(count, client, day=0):
    return [log_line("/", NOON + day * 86400 + i, client(i), f"{BROWSER} build/{i}")
            for i in range(count)]


def scattered(i):
    return f"{20 + i % 100}.{i % 251}.7.9"


def warnings(db):
    return db.get("/v1/status")["warnings"]


@pytest.mark.parametrize("client, named", [
    (lambda i: f"198.51.100.{i % 3}", "1 network: 198.51.0.0/16"),
    (lambda i: f"172.{68 + i % 4}.{i % 199}.{i % 251}", "4 networks such as 172.68.0.0/16"),
    (lambda i: f"2001:db8:{i:x}::1", "1 network: 2001:db8::/32"),
])
def test_pitfall_20_visitors_behind_a_cdn_are_warned_of_until_their_addresses_are_logged(
        db, client, named):
    db.import_lines(visits(400, client))
    [warning] = warnings(db)
    assert named in warning and "log.trusted_proxies" in warning
    db.import_lines(visits(400, scattered, day=1))
    assert warnings(db) == []


@pytest.mark.parametrize("proxy", ["10.0.0.1", "localhost"])
def test_pitfall_20_one_proxy_in_a_log_without_agents_is_warned_of(db, proxy):
    db.import_lines(log_line(f"/{i % 9}", NOON + i, proxy).split(' "-"')[0] + "\n"
                    for i in range(1500))
    assert "a few addresses" in warnings(db)[0]


def test_a_tiny_site_and_a_busy_crawler_are_no_proxy(new_db):
    tiny, crawled = new_db(), new_db()
    tiny.import_lines(line for day in range(20) for line in visits(4, scattered, day))
    crawled.import_lines(visits(100, scattered) + [log_line(f"/{i}", NOON) for i in range(9000)])
    assert warnings(tiny) == warnings(crawled) == []


@pytest.mark.parametrize("name", ["blog-27-days", "nasa-one-day"])
def test_a_sound_public_log_has_no_warning(db, shared_log, name):
    db.import_files(shared_log(name))
    assert warnings(db) == []


def test_the_planted_log_has_no_warning(db, planted):
    db.import_files(planted(seed=2, days=30, sessions=300))
    assert warnings(db) == []


def test_the_reject_warning_follows_the_recent_lines(db, tmp_path):
    log = tmp_path / "access.log"
    db.import_files(append(log, visits(30000, scattered)))
    db.import_files(append(log, ["no access line\n"] * 1000))
    [warning] = warnings(db)
    assert f"1000 of the last 1000 lines of {log}" in warning
    db.import_files(append(log, visits(1000, scattered, day=1)))
    assert warnings(db) == []


def test_a_format_that_changed_is_named(db, tmp_path):
    log = tmp_path / "access.log"
    db.import_files(append(log, visits(5, scattered)))
    db.import_files(append(log, log_line().split(' "-"')[0] + "\n"))
    [warning] = warnings(db)
    assert "changed from combined to common" in warning


def test_a_change_of_format_within_one_import_is_named(db):
    db.import_lines([log_line().split(' "-"')[0] + "\n", log_line()])
    [warning] = warnings(db)
    assert "changed from common to combined" in warning
