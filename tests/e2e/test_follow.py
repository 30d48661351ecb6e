"""`serve` follows its logs through rotations and restarts, with no line lost or doubled."""
import gzip
import os
import re
import resource
import shutil
import signal
from pathlib import Path

import pytest
from harness import BINARY, append, execute, log_line
from numbered import START, counts, lines


@pytest.fixture
def log(tmp_path):
    return append(tmp_path / "access.log", lines(0, 10))


def rotated(log, suffix):
    return log.with_name(log.name + suffix)


def expect(daemon, hits):
    daemon.wait_status(lambda status: status["caught_up"] and status["hits"] >= hits, 30)
    assert counts(daemon) == (hits, hits, 0)


def wait_problem(daemon, text):
    daemon.wait_status(lambda status: any(text in warning for warning in status["warnings"]), 30)


def start_through(db, *wrapper):
    command_line = db.command_line
    db.command_line = lambda *words: [*wrapper, *command_line(*words)]


def peak_megabytes(daemon):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) >> 10


@pytest.mark.threaded
def test_pitfall_01_a_renamed_file_is_drained_and_a_restart_changes_nothing(db, log):
    with db.serve(log) as daemon:
        expect(daemon, 10)
        old = log.rename(log.with_name("elsewhere"))
        append(log, lines(20, 30))
        expect(daemon, 20)
        append(old, lines(10, 20))
        expect(daemon, 30)
        append(rotated(log, ".1.gz"), gzip.compress(old.read_bytes()))
        daemon.kill()
    with db.serve(log) as daemon:
        expect(daemon, 30)


def test_pitfall_02_a_truncated_file_that_regrew_is_finished_from_its_copy(db, log):
    with db.serve(log) as daemon:
        expect(daemon, 10)
        daemon.process.send_signal(signal.SIGSTOP)
        shutil.copy(append(log, lines(10, 15)), rotated(log, ".1"))
        log.write_bytes(lines(15, 60))
        daemon.process.send_signal(signal.SIGCONT)
        expect(daemon, 60)


def test_pitfall_03_other_content_in_the_same_inode_is_read_from_its_start(db, log):
    with db.serve(log) as daemon:
        expect(daemon, 10)
        log.write_bytes(lines(10, 20))
        expect(daemon, 20)
    before = log.stat()
    log.write_bytes(lines(20, 30))
    os.utime(log, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (log.stat().st_ino, log.stat().st_size) == (before.st_ino, before.st_size)
    with db.serve(log) as daemon:
        expect(daemon, 30)


def test_pitfall_08_a_hole_left_by_a_truncation_is_skipped(db, log):
    with db.serve(log) as daemon:
        expect(daemon, 10)
        before = peak_megabytes(daemon)
        os.truncate(log, 0)
        with open(log, "r+b") as writer:  # it goes on at its old position
            writer.seek(400 << 20)
            writer.write(lines(10, 15))
        expect(daemon, 15)
        append(log, lines(15, 20))
        expect(daemon, 20)
        assert peak_megabytes(daemon) - before < 100 or "asan" in BINARY.parts


def test_pitfall_09_an_unreadable_file_is_reported_and_read_later(db, log):
    if os.geteuid() == 0:
        rights = "-dac_override,-dac_read_search"
        start_through(db, "setpriv", f"--bounding-set={rights}", f"--inh-caps={rights}")
    log.chmod(0)
    with db.serve(log) as daemon:
        wait_problem(daemon, "Permission denied")
        log.chmod(0o600)
        expect(daemon, 10)
        assert daemon.get("/v1/status")["warnings"] == []


def test_pitfall_10_an_over_long_line_is_one_reject_across_a_restart(db, log):
    long_line = log_line("/long", START + 10, agent="a" * 3_000_000).encode()
    with db.serve(append(log, long_line[:2_000_000])) as daemon:
        daemon.wait_hits(10)
        daemon.kill()
    append(log, long_line[2_000_000:] + lines(11, 16))
    for _ in range(2):
        with db.serve(log) as daemon:
            assert [row["reason"] for row in daemon.wait_hits(15)["rejects"]] == ["too_long"]
            assert counts(daemon) == (15, 16, 1)


def test_pitfall_06_rotations_while_it_was_down_are_caught_up(db, log):
    with db.serve(log) as daemon:
        expect(daemon, 10)
    append(rotated(log, ".2.gz"), gzip.compress(lines(0, 20)))
    append(rotated(log, ".1"), lines(20, 30).rstrip())
    append(rotated(log, "-20260101"), lines(-10, 0))
    log.write_bytes(lines(30, 40))
    for pattern in (log, f"{log}*"):
        with db.serve(pattern) as daemon:
            expect(daemon, 50)
            assert daemon.get("/v1/status")["source_count"] == 1


def test_equal_requests_on_both_sides_of_a_rotation_all_count(db, log):
    with db.serve(append(log, log_line("/", START + 10) * 3)) as daemon:
        expect(daemon, 13)
        log.rename(rotated(log, ".1"))
        append(log, log_line("/", START + 10) * 3)
        expect(daemon, 16)


@pytest.mark.parametrize("joined", [lines(-10, 10), lines(0, 10) + lines(-10, 0)],
                         ids=["oldest first", "newest first"])
def test_importing_what_was_followed_as_one_file_adds_no_hit(db, log, joined):
    append(rotated(log, ".1"), lines(-10, 0))
    with db.serve(log) as daemon:
        expect(daemon, 20)
    db.run("import", "-", stdin=joined)
    assert counts(db)[0] == 20


def test_a_log_that_lost_its_first_lines_doubles_no_hit(db, log):
    with db.serve(log) as daemon:
        expect(daemon, 10)
        append(log.with_name("edited"), lines(3, 12)).rename(log)
        daemon.wait_status(lambda status: status["hits"] > 10)
        assert counts(daemon)[0] == 12


def test_pitfall_07_a_half_written_line_waits(db, log):
    with db.serve(append(log, lines(10, 11)[:90])) as daemon:
        expect(daemon, 10)
        append(log, lines(10, 11)[90:])
        expect(daemon, 11)


def test_pitfall_05_an_archive_that_is_still_being_written_is_not_read_twice(db, log):
    packed = gzip.compress(append(log, lines(10, 5000)).read_bytes())
    with db.serve(log) as daemon:
        expect(daemon, 5000)
        append(rotated(log, ".1.gz"), packed[:len(packed) // 2])
        log.write_bytes(lines(5000, 5010))
        daemon.wait_status(lambda status: status["lines"]["read"] >= 5010)
        append(rotated(log, ".1.gz"), packed[len(packed) // 2:])
        expect(daemon, 5010)


def test_pitfall_09_a_link_may_dangle_and_then_point_elsewhere(db, log):
    link = log.with_name("current")
    link.symlink_to(log)
    with db.serve(link) as daemon:
        expect(daemon, 10)
        link.unlink()
        wait_problem(daemon, "No such file")
        link.symlink_to(append(log.with_name("other"), lines(10, 20)))
        expect(daemon, 20)
        assert daemon.get("/v1/status")["sources"][0]["problem"] is None


def test_pitfall_22_a_glob_finds_new_logs_and_skips_what_is_none(db, tmp_path):
    append(tmp_path / "error.log", "2026/01/05 12:00:00 [error] 7#7: *1 open() failed\n")
    errors = append(tmp_path / "app.log", "something broke\n")
    with db.serve(f"{tmp_path}/[ae]*.log", f"{db.path}*") as daemon:
        wait_problem(daemon, "no line that parses")
        append(errors, "something broke\n")
        append(tmp_path / "a.log", lines(0, 10))
        expect(daemon, 10)
        assert daemon.messages().count("app.log has no line that parses") == 1
        assert daemon.get("/v1/status")["source_count"] == 3


def test_lines_that_could_not_be_stored_are_read_again(db, log):
    with db.serve(log) as daemon:
        expect(daemon, 10)
        limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (4096, limits[1]))
        append(log, lines(10, 20))
        wait_problem(daemon, "reading waits")
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, limits)
        expect(daemon, 20)


@pytest.mark.parametrize("room", [0, 500_000], ids=["no byte left", "within the reserve"])
def test_a_full_disk_loses_nothing_of_files_that_are_removed_meanwhile(db, log, room):
    mount = f'mount -t tmpfs -o size=40m tmpfs "{db.path.parent}" && exec "$@"'
    wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"]
    if execute([*wrapper, "true"], status=None).returncode != 0:
        pytest.skip("needs a user namespace in which to mount a small disk")
    start_through(db, *wrapper)
    with db.serve(log) as daemon:
        expect(daemon, 10)
        daemon.wait_status(lambda status: not status["job_running"])
        filler = Path(f"/proc/{daemon.process.pid}/root{db.path.parent}/filler")
        with pytest.raises(OSError, match="No space"):
            filler.write_bytes(bytes(40 << 20))
        os.truncate(filler, filler.stat().st_size - room)
        append(log, lines(10, 20)).unlink()
        append(log, lines(20, 30))
        wait_problem(daemon, "is full")
        filler.unlink()
        expect(daemon, 30)
        daemon.wait_status(lambda status: status["warnings"] == [])


def test_a_glob_finds_new_folders_and_each_site_adds_its_paths(db, tmp_path):
    shop = append(tmp_path / "shop.log", lines(0, 10))
    settings = {"site shop.example.paths": shop, "history.min_sessions": 1}
    with db.serve(f"{tmp_path}/*/access.log", settings=settings) as daemon:
        expect(daemon, 10)
        (tmp_path / "new").mkdir()
        append(tmp_path / "new" / "access.log", lines(10, 15))
        expect(daemon, 15)
        assert sum("shop.example" in row["path"] for row in daemon.items("/v1/paths")) == 10


def test_a_named_file_must_exist_at_the_start(db, tmp_path):
    assert "No such file" in db.run("serve", tmp_path / "missing.log", status=1).stderr
    assert not db.path.exists()
