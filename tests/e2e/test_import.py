"""`import`: every line once, whatever the file is called and however it arrives."""
import bz2
import gzip
import io
import lzma
import random
import tarfile

import pytest
from harness import append, log_line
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
def test_long_lines_and_nul_runs_at_chunk_borders_harm_no_other_line(db, load, packed):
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
    (b"[error] 198.51.100.23 has gone away\n" * 3, "no line that parses"),
    (lines(0, 3).decode().encode("utf-16"), "UTF-16"),
    (tar_file(lines(0, 3)), "tar archive"),
    (b"PK\x03\x04" + lines(0, 3), "zip archive"),
], ids=["errors", "utf-16", "tar", "zip"])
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
