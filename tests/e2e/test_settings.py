"""Settings, the config file, and what the commands say about a database they cannot use."""
import re
import stat

import pytest

from harness import BINARY, ROOT, execute, log_line

LINES = [log_line("/a", "2026-01-05 23:00"), log_line("/b", "2026-01-06 01:00")]
CONFIG = "[history]\ntimezone = Asia/Tokyo\nsession_gap = 3h\nmin_sessions = 1\n"


@pytest.mark.parametrize("text", [
    CONFIG,
    "\ufeff" + CONFIG.replace("\n", "\r\n"),
    "; Our site\n\n" + CONFIG.replace("3h", "3 hours  # long reads").rstrip(),
    CONFIG.replace("history", "History").replace("timezone", "  TimeZone").replace("3h", "2H 60m"),
    CONFIG.replace("Asia/Tokyo", '"Asia/Tokyo"'),
    CONFIG.replace("\n", "\r").replace(" ", "\u00a0"),
])
def test_a_config_file_may_be_saved_in_any_ordinary_way(db, tmp_path, text):
    config = tmp_path / "site.conf"
    config.write_bytes(text.encode())
    db.run("import", "--config", config, "-", stdin="".join(LINES))
    assert [(day["day"], day["sessions"]) for day in db.items("/v1/days")] == [("2026-01-06", 1)]
    assert len(db.items("/v1/paths")) == 3


def test_set_wins_over_the_config_file(db, tmp_path):
    config = tmp_path / "site.conf"
    config.write_text(CONFIG)
    db.run("import", "--config", config, "-", stdin="".join(LINES),
           settings={"history.timezone": "UTC"})
    assert len(db.items("/v1/days")) == 2


@pytest.mark.parametrize("text, cause", [
    ("[history]\nwindw = 9\n", "history.windw; that section has timezone"),
    ("[histroy]\nwindow = 9\n", "histroy.window; the sections are log"),
    ("[history]\nwindow = 0\n", "history.window: \"0\" is not a whole number from 1"),
    ("[history]\nsession_gap = 30\n", "history.session_gap: \"30\" is not a time with a unit"),
    ("[history]\ntimezone = Mars/Olympus\n", "history.timezone"),
    ("[cluster]\nbeta = nan\n", "cluster.beta"),
    ("[pages]\nrewrite = ( /x\n", "pages.rewrite"),
    ("[pages]\nignore = /a\nignore = /b\n", "pages.ignore is set twice"),
    ("[bots]\nnetworks = 10.0.0.0/33\n", "bots.networks"),
    ("[history]\nwindow\n", "window"),
    ("[watch checkout]\n", "[watch checkout] has no keys; give it pages"),
    ("[Site a.example]\n# paths = /a\n[log]\n", "[Site a.example] has no keys; give it paths"),
    ("[log]\n[section shop]\n", "[section shop] has no keys; give it pages"),
])
def test_a_config_mistake_names_the_file_and_the_key(db, tmp_path, text, cause):
    config = tmp_path / "site.conf"
    config.write_text(text)
    message, = db.run("import", "--config", config, "-", status=1).stderr.splitlines()
    assert str(config) in message and cause in message
    assert not db.path.exists()


@pytest.mark.parametrize("arguments", [
    [], ["frobnicate"], ["import", "--frobnicate"], ["import", "--set", "window", "-"],
    ["import", "--set", "history.window=many", "-"]])
def test_wrong_usage_exits_2(tmp_path, arguments):
    result = execute([BINARY, *arguments], status=2, cwd=tmp_path)
    assert result.stderr and not result.stdout and not list(tmp_path.iterdir())


def test_the_shipped_config_lists_values_that_are_all_accepted(db, tmp_path):
    config = tmp_path / "all.conf"
    text = (ROOT / "conf" / "cleopatra.conf").read_text()
    config.write_text(re.sub(r"(?m)^#(?=\[|\w+ =)", "", text))
    db.run("import", "--config", config, "-", stdin="".join(LINES))
    assert db.get("/v1/status")["hits"] == 2


def test_a_reader_says_when_it_cannot_apply_a_setting(db):
    db.import_lines(LINES)
    result = db.run("get", "/v1/days", settings={"history.timezone": "Asia/Tokyo"})
    assert "history.timezone = UTC" in result.stderr and "2026-01-05" in result.stdout


def test_the_database_is_for_its_owner_alone(db):
    db.import_lines(LINES)
    assert stat.S_IMODE(db.path.stat().st_mode) == 0o600


def test_only_import_and_serve_create_a_database(db):
    for command in ["analyze"], ["get", "/v1/days"], ["export", "history"]:
        assert "there is no database" in db.run(*command, status=1).stderr
    assert not list(db.path.parent.iterdir())
