"""`import`: every line once, whatever the file is called and however it arrives."""
import bz2
import contextlib
import gzip
import io
import lzma
import os
import pty
import random
import re
import resource
import sqlite3
import subprocess
import tarfile

import pytest
from harness import ENVIRONMENT, append, log_line
from numbered import START, counts, lines

CHUNK = 4 << 20
LINE_LIMIT = 256 << 10


def gzip_members(content):
    return gzip.compress(content[:1000]) + gzip.compress(content[1000:])


def zstd_frame(content):
    """One frame with one stored block; Python has no zstd of its own."""
    return b"\x28\xb5\x2f\xfd\x00\x58" + (len(content) << 3 | 1).to_bytes(3, "little") + content


def tar_file(content):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        member = tarfile.TarInfo("access.log")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


@pytest.fixture
def load(db, tmp_path):
    """Imports bytes from a file with a new name."""
    def run(content, **options):
        name = f"{len(list(tmp_path.glob('*.log')))}.log"
        return db.import_files(append(tmp_path / name, content), **options)
    return run


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, gzip_members, bz2.compress, lzma.compress, zstd_frame])
def test_content_counts_once_as_a_file_and_through_a_pipe(db, load, pack):
    db.run("import", "-", stdin=pack(lines(0, 500)))
    assert "nothing new" in load(pack(lines(0, 500))).stderr
    assert "100 new lines" in load(pack(lines(0, 600))).stderr
    db.run("import", "-", stdin=pack(lines(0, 700)))
    load(lines(0, 500))
    assert counts(db) == (700, 700, 0)


def test_content_that_only_begins_alike_is_read(db, load):
    load(lines(0, 2000))
    db.run("import", "-", stdin=lines(0, 1000) + lines(2000, 3500))
    load(gzip.compress(lines(0, 1000) + lines(4000, 5500)))
    assert db.get("/v1/status")["lines"]["read"] == 7000


def test_pieces_and_their_concatenation_count_once(db, load):
    load(lines(500, 1000))
    load(lines(0, 500))
    load(lines(0, 1000))
    load(lines(0, 200))
    assert counts(db)[0] == 1000


@pytest.mark.parametrize("kept", [5, 30, 70, 79, 90, -1])
def test_a_last_line_that_goes_on_later_counts_once_and_whole(db, load, kept):
    last = log_line("/last", START + 50, agent="Googlebot/2.1").encode()
    load(lines(0, 50) + last[:kept])
    assert counts(db)[1] == 51
    load(lines(0, 50) + last + lines(51, 60))
    assert counts(db) == (60, 60, 0)
    assert db.items("/v1/days")[0]["bot_sessions"] == 1


@pytest.mark.threaded
@pytest.mark.parametrize("packed", [False, True])
def test_pitfall_10_long_lines_and_nul_runs_at_chunk_borders_harm_no_other_line(db, load, packed):
    generator = random.Random(7)
    content, good, bad = bytearray(), 0, 0
    for border in range(CHUNK, 9 * CHUNK, CHUNK):
        filler = border - len(content) - generator.choice([0, 1, 3, 9, 100, LINE_LIMIT])
        content += b"x" * (filler - 1) + b"\n"
        content += b"\0" * generator.choice([0, 2, 8, 5000, 3 * LINE_LIMIT])
        content += lines(good, good + 2000)
        good, bad = good + 2000, bad + 1
    content = gzip.compress(content, 1) if packed else bytes(content)
    load(content, env={"CLEOPATRA_THREADS": "5"})
    assert counts(db) == (good, good + bad, bad)
    assert [reject["reason"] for reject in db.get("/v1/status")["rejects"]] == ["too_long"]


def test_a_cut_off_archive_keeps_its_lines_and_is_finished_later(db, load):
    whole = gzip.compress(lines(0, 5000))
    assert "cut off" in load(whole[:len(whole) // 2], status=1).stderr
    hits, read, rejected = counts(db)
    assert 1000 < hits == read < 5000 and rejected == 0
    load(whole)
    assert counts(db) == (5000, 5000, 0)


@pytest.mark.parametrize("content, cause", [
    (b"dear diary, 198.51.100.23 has gone away\n" * 3, "no line that parses"),
    (b"2026/01/05 12:00:00 [error] 7#7: *1 open() failed, client: 198.51.100.23\n" * 3,
     "holds no access line"),
    (lines(0, 3).decode().encode("utf-16"), "UTF-16"),
    (tar_file(lines(0, 3)), "tar archive"),
    (b"PK\x03\x04" + lines(0, 3), "zip archive"),
    (lines(0, 3).replace(b"\n", b"\r"), "CR alone"),
], ids=["prose", "errors", "utf-16", "tar", "zip", "cr"])
def test_a_file_that_is_no_log_leaves_nothing_and_the_others_stay(db, tmp_path, content, cause):
    result = db.import_files(append(tmp_path / "bad", content),
                             append(tmp_path / "good", lines(0, 10)), status=1)
    assert cause in result.stderr and "198.51.100.23" not in result.stderr
    assert counts(db) == (10, 10, 0)
    assert db.get("/v1/status")["source_count"] == 1


@pytest.mark.parametrize("name, cause", [("missing", "No such file"), (".", "is a directory")])
def test_every_file_is_checked_before_the_database_is_made(db, tmp_path, name, cause):
    good = append(tmp_path / "good", lines(0, 10))
    assert cause in db.import_files(good, tmp_path / name, status=1).stderr
    assert not db.path.exists()


def test_empty_files_are_no_error(db, load):
    for content in (b"", b"\n\n", gzip.compress(b"")):
        assert "empty" in load(content).stderr
    assert counts(db) == (0, 0, 0)


def test_known_content_is_refused_under_another_format(db, load):
    load(lines(0, 10))
    result = load(lines(0, 20), settings={"log.format": "combined"}, status=1)
    assert "log.format=auto" in result.stderr
    assert counts(db) == (10, 10, 0)


@pytest.mark.parametrize("content", [lines(0, 2000), lines(0, 1000), gzip.compress(lines(0, 2500))],
                         ids=["same", "shorter", "longer"])
def test_a_refusal_names_the_key_and_is_not_remembered(db, load, content):
    load(lines(0, 2000), settings={"log.keep_query": "id"})
    other = {"log.keep_query": "page"}
    for result in (load(content, settings=other, status=1),
                   db.import_files("-", stdin=content, settings=other, status=1)):
        assert "log.keep_query=id" in result.stderr and "cleopatra forget" in result.stderr
        assert "log.format" not in result.stderr
    load(lines(0, 3000))
    assert counts(db) == (3000, 3000, 0)


def test_a_site_covers_its_rotated_files(db, tmp_path):
    site = {"site shop.example.paths": tmp_path / "shop.log"}
    rotated = append(tmp_path / "shop.log.2.gz", gzip.compress(lines(0, 10)))
    other = append(tmp_path / "other.log", lines(10, 20))
    db.import_files(rotated, other, settings=site)
    assert "site=shop.example" in db.import_files(rotated, status=1).stderr
    assert "nothing new" in db.import_files(other).stderr


def test_forgotten_days_come_back_with_another_import(db, load):
    content = lines(0, 1000) + lines(100000, 101000)
    load(content)
    db.run("forget", "--from", "2026-01-05", "--to", "2026-01-05", "--yes")
    assert counts(db)[0] == 1000
    db.import_files("-", stdin=content)
    assert counts(db)[0] == 2000
    assert "nothing new" in load(content).stderr


def test_a_log_dealt_over_four_files_counts_once_under_its_copies(db, load, shared_log):
    whole = shared_log("blog-27-days").read_bytes()
    generator, hands = random.Random(4), [[], [], [], []]
    for line in io.BytesIO(whole):
        generator.choice(hands).append(line)
    for hand in hands:
        load(b"".join(hand))
    assert counts(db)[0] == 165265
    load(whole)
    load(gzip.compress(whole, 1))
    assert counts(db)[0] == 165265


def test_pitfall_08_a_hole_of_nuls_is_passed_over(db, tmp_path):
    log = append(tmp_path / "sparse.log", lines(0, 10))
    os.truncate(log, 10 * CHUNK + 5)
    db.import_files(append(log, lines(10, 20)))
    assert "5 new lines" in db.import_files(append(log, lines(20, 25))).stderr
    assert counts(db) == (25, 25, 0)


@pytest.mark.parametrize("piped", [False, True])
def test_pitfall_10_a_line_longer_than_any_buffer_is_one_reject(db, load, piped):
    content = lines(0, 10) + lines(10, 11)[:-2] + b"x" * (40 << 20) + lines(11, 20)
    if piped:
        db.import_files("-", stdin=gzip.compress(content, 1))
    else:
        load(content)
    assert counts(db) == (18, 19, 1)


def test_pitfall_19_lines_out_of_order_give_the_same_history(new_db):
    ordered = lines(40000, 46000).decode().splitlines(keepends=True)  # across midnight
    generator = random.Random(19)
    ends = {line: index + generator.expovariate(1 / 300) for index, line in enumerate(ordered)}
    first, second = new_db(), new_db()
    first.import_lines(ordered)
    second.import_lines(sorted(ordered, key=ends.get))
    assert [day["hits"] for day in second.items("/v1/days")] in ([3200, 2800], [2800, 3200])
    assert first.items("/v1/days") == second.items("/v1/days")


def test_pitfall_21_bytes_and_line_counts_go_past_32_bits(db):
    db.import_lines(log_line(f"/video/{number}", agent="Googlebot/2.1", size=2**32 + number)
                    for number in range(3))
    assert [bot["bytes"] for bot in db.items("/v1/bots")] == [3 * 2**32 + 3]
    with contextlib.closing(sqlite3.connect(db.path)) as connection, connection:
        connection.execute("UPDATE line_counts SET lines = ?", [2**32 - 1])
    db.import_lines([lines(0, 10).decode()])
    assert counts(db)[1] == 2**32 + 9


def test_a_full_disk_stops_the_import_and_loses_nothing(db, tmp_path):
    log = append(tmp_path / "access.log", lines(0, 10))
    db.import_files(log)
    append(log, lines(10, 60000))
    result = subprocess.run(
        db.command_line("import", [log], None), capture_output=True, text=True, env=ENVIRONMENT,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200000, 200000)))
    assert result.returncode == 1 and "run again" in result.stderr
    db.import_files(log)
    assert counts(db) == (60000, 60000, 0)


def on_a_terminal(db, path, stdin=b""):
    """What `import` writes to a terminal."""
    reader, terminal = pty.openpty()
    subprocess.run(db.command_line("import", [path], None), input=stdin, stderr=terminal,
                   env={**ENVIRONMENT, "TERM": "xterm"}, check=True)
    os.close(terminal)
    shown = b""
    with open(reader, "rb", buffering=0) as screen, contextlib.suppress(OSError):
        while piece := screen.read(4096):
            shown += piece
    return shown.decode()


@pytest.mark.parametrize("pack", [bytes, lambda content: gzip.compress(content, 1)])
def test_a_terminal_shows_share_rate_and_time_left(db, tmp_path, pack):
    shown = on_a_terminal(db, append(tmp_path / "access.log", pack(lines(0, 50000))))
    share = re.search(r"\[#+-+\] +(\d+)%  \d+:\d\d left .* MB/s", shown)
    assert 45 <= int(share[1]) <= 65  # the first 4 MB of nearly 8
    assert re.search(r"\r\x1b\[K[^\r]*50000 parsed", shown)


def test_a_pipe_shows_its_rate_and_a_redirected_import_no_bar(db, load):
    shown = on_a_terminal(db, "-", lines(0, 100))
    assert "MB/s" in shown and "left" not in shown
    assert "MB/s" not in load(lines(100, 200)).stderr
