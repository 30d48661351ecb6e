"""`serve` follows its logs through rotations and restarts, with no line lost or doubled."""
import gzip
import resource
import shutil
import signal

import pytest
from harness import append, log_line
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


@pytest.mark.threaded
def test_a_renamed_file_is_drained_and_a_restart_changes_nothing(db, log):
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


def test_a_truncated_file_that_regrew_is_finished_from_its_copy(db, log):
    with db.serve(log) as daemon:
        expect(daemon, 10)
        daemon.process.send_signal(signal.SIGSTOP)
        shutil.copy(append(log, lines(10, 15)), rotated(log, ".1"))
        log.write_bytes(lines(15, 60))
        daemon.process.send_signal(signal.SIGCONT)
        expect(daemon, 60)
        log.write_bytes(b"\0" * 3_000_000 + lines(60, 65))
        expect(daemon, 65)


def test_rotations_while_it_was_down_are_caught_up(db, log):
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


def test_a_half_written_line_waits(db, log):
    with db.serve(append(log, lines(10, 11)[:90])) as daemon:
        expect(daemon, 10)
        append(log, lines(10, 11)[90:])
        expect(daemon, 11)


def test_an_archive_that_is_still_being_written_is_not_read_twice(db, log):
    packed = gzip.compress(append(log, lines(10, 5000)).read_bytes())
    with db.serve(log) as daemon:
        expect(daemon, 5000)
        append(rotated(log, ".1.gz"), packed[:len(packed) // 2])
        log.write_bytes(lines(5000, 5010))
        daemon.wait_status(lambda status: status["lines"]["read"] >= 5010)
        append(rotated(log, ".1.gz"), packed[len(packed) // 2:])
        expect(daemon, 5010)


def test_a_link_may_dangle_and_then_point_elsewhere(db, log):
    link = log.with_name("current")
    link.symlink_to(log)
    with db.serve(link) as daemon:
        expect(daemon, 10)
        link.unlink()
        wait_problem(daemon, "No such file")
        link.symlink_to(append(log.with_name("other"), lines(10, 20)))
        expect(daemon, 20)
        assert daemon.get("/v1/status")["sources"][0]["problem"] is None


def test_a_glob_finds_new_logs_and_skips_what_is_none(db, tmp_path):
    errors = append(tmp_path / "error.log", "[error] something broke\n")
    with db.serve(f"{tmp_path}/[ae]*.log", f"{db.path}*") as daemon:
        wait_problem(daemon, "no line that parses")
        append(errors, "[error] something broke\n")
        append(tmp_path / "a.log", lines(0, 10))
        expect(daemon, 10)
        assert daemon.messages().count("no line that parses") == 1
        assert daemon.get("/v1/status")["source_count"] == 2


def test_lines_that_could_not_be_stored_are_read_again(db, log):
    command_line = db.command_line
    db.command_line = lambda *words: ["env", "--ignore-signal=XFSZ", *command_line(*words)]
    with db.serve(log) as daemon:
        expect(daemon, 10)
        limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (4096, limits[1]))
        append(log, lines(10, 20))
        daemon.wait_status(lambda _: "is held until" in daemon.messages(), 30)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, limits)
        expect(daemon, 20)


def test_a_named_file_must_exist_at_the_start(db, tmp_path):
    assert "No such file" in db.run("serve", tmp_path / "missing.log", status=1).stderr
    assert not db.path.exists()
