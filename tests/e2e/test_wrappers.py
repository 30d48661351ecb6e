"""Lines inside syslog and container wrappers, and the messages among them."""
import gzip
import json

import pytest
from harness import append, log_line

START = 1767614400
STAMP = "2026-01-05T12:00:00.123456789Z"
MESSAGE = '2026/01/05 12:00:00 [error] 7#7: *1 no hunter2, request: "GET /a HTTP/1.1"\n'


def docker(text):
    return json.dumps({"log": text, "stream": "stdout", "time": STAMP}, separators=",:") + "\n"


def cri(text):
    return f"{STAMP} stdout F {text}" if text.endswith("\n") else f"{STAMP} stdout P {text}\n"


WRAPPERS = {
    "none": lambda line: line,
    "rfc3164": lambda line: f"<190>Jan  5 12:00:00 web nginx: {line}",
    "rfc5424": lambda line: f"<190>1 {STAMP} web nginx 7 - - {line}",
    "rsyslog": lambda line: f"2026-01-05T12:00:00.123456+00:00 web nginx[7]: {line}",
    "compose": lambda line: f"\x1b[36mweb-1  | \x1b[0m{STAMP} {line}",
    "docker": docker,
    "cri": cri,
}


def requests(count):
    return [log_line(f"/{index % 7}", START + index, f"203.0.113.{index % 199}")
            for index in range(count)]


def outcome(db):
    """What was counted, in all and by day and path."""
    return db.get("/v1/status")["hits"], db.items("/v1/days"), db.run("export", "history").stdout


def outcome_of(db, lines):
    db.import_lines(lines)
    return outcome(db)


@pytest.mark.parametrize("name", WRAPPERS)
def test_messages_are_skipped_and_damaged_lines_rejected(new_db, name):
    lines = requests(300)
    others = [MESSAGE, "/docker-entrypoint.sh: hunter2 is ready\n", lines[0][:30] + "\n"]
    db = new_db()
    wrapped = map(WRAPPERS[name], lines[:100] + others + lines[100:])
    assert outcome_of(db, wrapped) == outcome_of(new_db(), lines)
    assert db.get("/v1/status")["lines"] == {
        "read": 303, "parsed": 300, "rejected": 1, "skipped": 2}
    assert not any(b"hunter2" in file.read_bytes() for file in db.path.parent.iterdir())


@pytest.mark.parametrize("wrap, pack", [(docker, bytes), (cri, bytes), (cri, gzip.compress)])
def test_pieces_are_joined_wherever_the_file_is_cut_for_threads(new_db, tmp_path, wrap, pack):
    lines = requests(12000)
    pieces = [wrap(line[start:start + 9]) for line in lines for start in range(0, len(line), 9)]
    db = new_db()
    db.import_files(append(tmp_path / "0.log", pack("".join(pieces).encode())))
    assert outcome(db) == outcome_of(new_db(), lines)
    assert db.get("/v1/status")["lines"]["skipped"] == len(pieces) - len(lines)


def test_a_piece_is_completed_after_a_restart(new_db, tmp_path):
    lines = requests(3)
    log = append(tmp_path / "0.log", [cri(lines[0]), cri(lines[1]), cri(lines[2][:-20])])
    db = new_db()
    with db.serve(log) as daemon:
        daemon.wait_hits(2)
    append(log, cri(lines[2][-20:]))
    with db.serve(log) as daemon:
        assert daemon.wait_hits(3)["lines"] == {"read": 4, "parsed": 3, "rejected": 0, "skipped": 1}
