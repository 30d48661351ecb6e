"""Backups, the documented restore, and the files beside a database."""
import contextlib
import os
import re
import shutil
import sqlite3

import pytest

from harness import Database, append, execute, log_line
from inputs import ROOT

START = 1767614400  # 2026-01-05 12:00 UTC


def visits(first, count):
    return [log_line(f"/docs/{i % 7}", START + 900 * i, client=f"11.0.{i >> 8}.{i & 255}")
            for i in range(first, first + count)]


def integrity(path):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA integrity_check").fetchall()


def restore(backup, db):
    """Runs the manual's own commands."""
    manual = (ROOT / "docs" / "backup.md").read_text()
    script = re.search(r"## Restoring.*?```sh\n(.*?)```", manual, re.S)[1]
    execute(["sh", "-ec", script], env={"DB": str(db.path), "BACKUP": str(backup)})
    assert integrity(db.path) == [("ok",)]


def answers(api):
    return [api.items(url) for url in ("/v1/days", "/v1/paths", "/v1/sections")]


def test_a_live_backup_restores_over_a_crash_and_the_daemon_resumes(db, new_db, tmp_path):
    log, backup = append(tmp_path / "access.log", visits(0, 300)), tmp_path / "it's 100%?.db"
    with db.serve(log) as daemon:
        daemon.wait_hits(300)
        db.run("backup", backup)
        before = answers(daemon)
        append(log, visits(300, 200))
        daemon.wait_hits(500)
        daemon.kill()
    assert os.path.getsize(f"{db.path}-wal") > 0
    assert answers(Database(backup)) == before
    assert backup.stat().st_mode & 0o777 == 0o600
    assert sorted(tmp_path.iterdir()) == [log, backup]

    restore(backup, db)
    assert answers(db) == before
    whole = new_db()
    whole.import_files(log)
    with db.serve(log) as daemon:
        assert daemon.wait_hits(500)["lines"]["read"] == 500
        assert daemon.items("/v1/days") == whole.items("/v1/days")
    with contextlib.closing(sqlite3.connect(db.path)) as connection:
        assert connection.execute("SELECT * FROM pragma_auto_vacuum, pragma_journal_mode, "
                                  "pragma_page_size").fetchall() == [(2, "wal", 8192)]


def test_a_backup_replaces_nothing(db):
    db.import_lines(visits(0, 10))
    folder, content = db.path.parent, db.path.read_bytes()
    (folder / "old.db").write_text("precious")
    (folder / "stale.db-wal").write_text("left over")
    (folder / "link.db").symlink_to("nowhere")
    for name, cause in [("old.db", "exists"), ("site.db", "exists"), ("link.db", "exists"),
                        (".", "exists"), ("site.db-journal", "ending"), ("stale.db", "-wal"),
                        ("missing/new.db", "No such file")]:
        assert cause in db.run("backup", name, status=1).stderr
    db.run("backup", status=2)
    assert db.path.read_bytes() == content and (folder / "old.db").read_text() == "precious"
    assert not (folder / "nowhere").exists()


def test_a_backup_that_fails_leaves_no_file(db, tmp_path):
    db.import_lines(visits(0, 10))
    command = db.command_line("backup", [tmp_path / "copy.db"], None)
    assert "copy.db: a disk is full" in execute(
        ["prlimit", "--fsize=65536", *command], status=1).stderr
    with contextlib.closing(sqlite3.connect(db.path)) as connection:
        (page,), = connection.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'outbox'")
    with open(db.path, "r+b") as file:
        file.seek((page - 1) * 8192)
        file.write(b"\xff" * 8192)
    assert "is damaged" in execute(command, status=1).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_database_is_read_in_a_folder_that_cannot_be_written(db, tmp_path):
    db.import_lines(visits(0, 10))
    sealed = Database(shutil.copy(db.path, tmp_path))
    # Without its capabilities, root is bound by a folder's mode like anyone.
    plain = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    tmp_path.chmod(0o500)
    try:
        if execute([*plain, "test", "!", "-w", tmp_path], status=None).returncode:
            pytest.skip("cannot give up the right to write")
        output = execute([*plain, *sealed.command_line("get", ["/v1/days"], None)]).stdout
    finally:
        tmp_path.chmod(0o700)
    assert output == db.run("get", "/v1/days").stdout
    assert list(tmp_path.iterdir()) == [sealed.path]
