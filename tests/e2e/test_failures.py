"""Bad input ends each command in one sentence with cause and remedy, and changes no file."""
import contextlib
import os
import random
import re
import shutil
import socket
import sqlite3

import pytest

from harness import BINARY, append, execute, log_line, wait_until

PAGE = 8192
LINES = [log_line(f"/{n % 50}", 1767571200 + 60 * n, f"11.0.{n % 200}.1") for n in range(5000)]
SERVE = ["serve", "--listen", "127.0.0.1:0"]
WRITERS = [[*SERVE, "new.log"], ["import", "new.log"], ["analyze"],
           ["forget", "--from", "2026-01-05", "--yes"]]
SCANNERS = [["get", "/v1/days"], ["report"], ["export", "history"], ["export", "sessions"],
            ["forget"], ["backup", "copy.db"]]
COMMANDS = [*WRITERS, *SCANNERS, ["check", "new.log"]]

# Root may read any file, unless it gives that right up.
ORDINARY = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []


@pytest.fixture(scope="module")
def sound(new_db):
    db = new_db()
    db.import_lines(LINES)
    return db.path


@pytest.fixture
def site(db, sound):
    shutil.copy(sound, db.path)
    append(db.path.with_name("new.log"), log_line("/new", "2026-01-09 12:00:00"))
    return db


def contents(folder):
    """Without the files that only hold locks."""
    return {path.name: path.read_bytes() for path in folder.iterdir()
            if path.stat().st_size and path.name not in ("site.db.lock", "site.db-shm")}


def assert_refused(db, commands, sentence):
    before = contents(db.path.parent)
    for command in commands:
        message, = db.run(*command, status=1).stderr.splitlines()
        assert re.search(sentence, message), command
        assert contents(db.path.parent) == before, command


def overwrite(path, offset, content):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(content)


def spoil_page(path, query):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        (page,), = connection.execute(query)
    overwrite(path, (page - 1) * PAGE, random.Random(1).randbytes(PAGE))


def change(path, sql, crash=False):
    """After a crash, the change is only in the write-ahead log."""
    log = path.with_name(path.name + "-wal")
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(sql)
        left = {file: file.read_bytes() for file in (path, log) if crash}
    for file, content in left.items():
        file.write_bytes(content)


def make_foreign(path, mode, crash=False):
    path.unlink()
    change(path, f"PRAGMA journal_mode = {mode}; CREATE TABLE orders (id)", crash)


DAMAGED = r"site\.db is damaged; restore it from a backup$"
NO_DATABASE = r"site\.db is not a database; name another file with --db, or .* from a backup$"
FOREIGN = r"site\.db is the database of another program; name a new file with --db$"
NEWER = r"site\.db was written by a newer version of cleopatra; upgrade"
SPOILED = {
    "cut in half": (lambda path: os.truncate(path, path.stat().st_size // 2), DAMAGED),
    "cut in its first page": (lambda path: os.truncate(path, 3000), DAMAGED),
    "no header": (lambda path: overwrite(path, 0, bytes(100)), NO_DATABASE),
    "bad page size": (lambda path: overwrite(path, 16, b"\3\3"), NO_DATABASE),
    "bad schema format": (lambda path: overwrite(path, 44, b"\7" * 4), DAMAGED),
    "bad first page": (lambda path: overwrite(path, 100, b"\xff" * 2000), DAMAGED),
    "foreign": (lambda path: make_foreign(path, "DELETE"), FOREIGN),
    "foreign after a crash": (lambda path: make_foreign(path, "WAL", crash=True), FOREIGN),
    "text": (lambda path: path.write_text("Buy milk.\n"), NO_DATABASE),
    "log": (lambda path: path.write_text("".join(LINES)), NO_DATABASE),
    "newer": (lambda path: change(path, "PRAGMA user_version = 999"), NEWER),
    "newer after a crash": (lambda path: change(path, "PRAGMA user_version = 999", True), NEWER),
}


def test_every_command_is_covered():
    listed = re.findall(r"(?m)^  (\w+)  ", execute([BINARY, "--help"]).stdout)
    assert set(listed) == {command[0] for command in COMMANDS} | {"evaluate"}


@pytest.mark.parametrize("spoil, sentence", SPOILED.values(), ids=SPOILED)
def test_a_bad_database_is_refused_and_left_alone(site, spoil, sentence):
    spoil(site.path)
    assert_refused(site, COMMANDS, sentence)


def test_a_file_of_one_byte_is_not_taken_for_an_empty_database(site):
    site.path.write_text("\n")
    assert_refused(site, WRITERS, NO_DATABASE)


def test_the_lock_file_of_another_program_is_left_alone(site):
    make_foreign(site.path, "DELETE")
    lock = append(site.path.with_name("site.db.lock"), "4711\n")
    assert_refused(site, WRITERS, FOREIGN)
    assert lock.read_text() == "4711\n"


@pytest.mark.parametrize("table", ["blocks", "days", "day_sequences", "sources", "runs"])
def test_a_damaged_page_stops_each_writer_and_misleads_no_reader(site, table):
    readers = SCANNERS[:-1]
    right = [site.run(*command, status=None).stdout for command in readers]
    spoil_page(site.path, f"SELECT rootpage FROM sqlite_schema WHERE name = '{table}'")
    assert_refused(site, [*WRITERS, SCANNERS[-1]], DAMAGED)
    for command, output in zip(readers, right):
        result = site.run(*command, status=None)
        assert re.search(DAMAGED, result.stderr) if result.returncode else result.stdout == output


def test_a_damaged_index_stops_each_writer(site):
    spoil_page(site.path, "SELECT rootpage FROM sqlite_schema WHERE name = 'blocks_by_stream'")
    assert_refused(site, WRITERS, DAMAGED)


def test_damage_deep_in_a_table_stops_the_writer_that_meets_it(db):
    db.import_lines([log_line(f"/{n % 600}", 1767571200 + n, f"11.0.{n // 600}.1")
                     for n in range(12000)])
    spoil_page(db.path, "SELECT max(pageno) FROM dbstat WHERE name = 'paths' AND pagetype = 'leaf'")
    assert_refused(db, [["analyze", "--set", "history.max_depth=2"], SCANNERS[-1]], DAMAGED)


@pytest.mark.parametrize("name, sentence", [
    ("typo.log", r"typo\.log .*No such file or directory; check its name"),
    ("/", r"/ .*is a directory; name the log")])
def test_a_log_that_is_no_file_is_named(site, name, sentence):
    assert_refused(site, [[*SERVE, name], ["import", name], ["check", name]], sentence)


def test_a_log_that_may_not_be_read_is_named(site):
    site.path.with_name("new.log").chmod(0)
    plain_line = site.command_line
    site.command_line = lambda *words: ORDINARY + plain_line(*words)
    sentence = r"new\.log cannot be opened: Permission denied; run as a user who may read it"
    assert_refused(site, [["import", "new.log"], ["check", "new.log"]], sentence)
    with site.serve("new.log") as daemon:  # it waits for the right to be given
        wait_until(lambda: re.search(sentence, daemon.messages()), 5)


def test_a_port_in_use_is_named(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        assert_refused(site, [["serve", "--listen", address, "new.log"]],
                       f"{address}: the port is in use; choose another with .*--listen")


@pytest.mark.parametrize("text, sentence", [
    ("[history]\nwindw = 9\n", r"no setting history\.windw; that section has .* window"),
    ("[history]\nwindow 9\n", r"window 9.*; write \[section\] and then lines of key = value"),
    ("window = 9\n", r"; write \[section\] and then lines of key = value"),
    (None, r"No such file or directory; check its name")])
def test_a_config_mistake_stops_every_command(site, text, sentence):
    if text:
        site.path.with_name("site.conf").write_text(text)
    commands = [[*command, "--config", "site.conf"] for command in [*COMMANDS, ["evaluate", "-"]]]
    assert_refused(site, commands, r"site\.conf.*" + sentence)
