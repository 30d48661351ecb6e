"""Life as a service: systemd's socket, the journal, the service's files, root, and --help."""
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BINARY, ENVIRONMENT, PATIENCE, Database, append, execute, log_line

NOBODY = 65534
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to act as two users")


@pytest.fixture
def folder():
    """Short enough for a socket's name, and open to other users."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        yield Path(name)


@pytest.mark.threaded
def test_systemd_hears_of_each_state(db, folder):
    config = append(folder / "site.conf", "")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(folder / "notify"))
        systemd.settimeout(PATIENCE)

        def hear(name, value="1"):
            for _ in range(20 * PATIENCE):
                lines = systemd.recv(4096).decode().split("\n")
                fields = dict(line.split("=", 1) for line in lines)
                if fields.get(name, "").startswith(value):
                    return fields
            pytest.fail(f"no {name}={value}")

        env = {"NOTIFY_SOCKET": str(folder / "notify"), "WATCHDOG_USEC": "100000"}
        with db.serve("--config", config, env=env) as daemon:
            assert hear("READY")["STATUS"].endswith(f"listening on http://127.0.0.1:{daemon.port}")
            hear("STATUS", "caught up")
            for text, status in ("", "listening on"), ("[history]\nwindow = x\n", "history.window"):
                config.write_text(text)
                daemon.process.send_signal(signal.SIGHUP)
                assert int(hear("RELOADING")["MONOTONIC_USEC"]) > 0
                assert status in hear("READY")["STATUS"]
                hear("WATCHDOG")
                hear("WATCHDOG")
            daemon.process.send_signal(signal.SIGTERM)
            hear("STOPPING")
            systemd.close()
            assert daemon.process.wait(PATIENCE) == 0


def messages_of(command, folder, journal):
    with open(folder / "stderr", "w+") as stream:
        status = os.fstat(stream.fileno()) if journal else os.stat(folder)
        subprocess.run(command, stderr=stream, stdout=subprocess.DEVNULL, timeout=PATIENCE,
                       env={**ENVIRONMENT, "JOURNAL_STREAM": f"{status.st_dev}:{status.st_ino}"})
        stream.seek(0)
        return stream.read().splitlines()


@pytest.mark.parametrize("journal, prefixes", [
    (True, ["<3>", "<4>warning: ", "<6>"]),
    (False, ["cleopatra: ", "cleopatra: warning: ", "cleopatra: "]),
])
def test_only_the_journal_gets_priorities(db, folder, journal, prefixes):
    db.import_lines([log_line()])
    cases = [
        (db.command_line("serve", ["two\n<0>lines"], None), "two?<0>lines cannot be followed"),
        (db.command_line("get", ["/v1/days"], {"history.window": 9}), "the history was derived"),
        ([BINARY, "dance"], "there is no command"),
    ]
    for (command, text), prefix in zip(cases, prefixes):
        line, = messages_of(command, folder, journal)
        assert line.startswith(prefix + text)


def test_warnings_do_not_flood(db, folder):
    for number in range(80):
        append(folder / f"site{number}x.log", f"this is no access log, number {number}\n")
    with db.serve(folder / "*.log") as daemon:
        daemon.wait_status(lambda status: len(status["warnings"]) >= 80)
        warnings = re.findall("warning: .*", daemon.messages())
    assert len(warnings) == 61 and "more warnings are left out" in warnings[-1]


class Machine:
    """A root with the package's folders, and a current folder of the user's."""

    def __init__(self, root):
        self.root = root
        self.configs, self.state = root / "etc/cleopatra", root / "var/lib/cleopatra"
        self.here = root / "home"
        for path in self.configs, self.state, self.here:
            path.mkdir(parents=True)
        self.state.chmod(0o700)
        append(self.configs / "cleopatra.conf", "[history]\ntimezone = Pacific/Auckland\n")

    def run(self, *arguments, user=None, **options):
        command = [BINARY]
        if user:
            command = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups",
                       shutil.copy(BINARY, self.root)]
        return execute([*command, *arguments], cwd=self.here,
                       env={"CLEOPATRA_ROOT": str(self.root)}, **options)

    def import_one(self, *arguments, **options):
        return self.run("import", "-", *arguments, stdin=log_line(), **options)

    def day(self, *arguments, **options):
        """Of that one hit: the 6th under the service's config, else the 5th."""
        days = self.run("get", "/v1/days", *arguments, **options).stdout
        return int(re.search(r'"2026-01-(\d\d)"', days)[1])


@pytest.fixture
def machine(folder):
    return Machine(folder)


def test_commands_find_the_service_with_no_flags(machine):
    assert f"using the service's database, {machine.state}/" in machine.import_one().stderr
    assert machine.day() == 6
    assert machine.run("report").stderr == ""
    assert not list(machine.here.iterdir())


def test_without_the_package_the_database_is_in_the_current_folder(machine):
    machine.state.rmdir()
    machine.import_one()
    assert (machine.here / "cleopatra.db").exists() and machine.day() == 5


def test_a_database_in_the_current_folder_comes_first(machine):
    machine.import_one()
    machine.import_one("--db", "cleopatra.db")
    assert machine.day() == 5


def test_a_config_of_the_users_own_leaves_the_service_alone(machine):
    machine.import_one("--config", append(machine.here / "mine.conf", ""))
    assert machine.day() == 5 and not list(machine.state.iterdir())


@pytest.mark.parametrize("flag", ["--config", "--db"])
def test_either_file_of_an_instance_leads_to_the_other(machine, flag):
    files = {"--config": machine.configs / "shop.conf", "--db": machine.state / "shop.db"}
    files["--config"].write_text("[history]\ntimezone = Pacific/Fiji\n")
    machine.import_one(flag, files[flag])
    assert Database(files["--db"]).items("/v1/days")[0]["day"] == "2026-01-06"
    assert not (machine.state / "cleopatra.db").exists()


@needs_root
def test_a_user_who_may_not_read_the_service_is_told_and_can_have_a_database(machine):
    machine.import_one()
    os.chown(machine.here, NOBODY, NOBODY)
    assert "use sudo" in machine.run("report", user=NOBODY, status=1).stderr
    machine.import_one(user=NOBODY)
    assert machine.day(user=NOBODY) == 5


@needs_root
def test_root_leaves_only_files_that_the_service_can_open(machine):
    def owners():
        return {path.name: path.stat().st_uid for path in machine.state.iterdir()}

    os.chown(machine.state, NOBODY, NOBODY)
    machine.import_one()
    (machine.state / "cleopatra.db.lock").unlink()  # as after a restore
    for command in ["analyze"], ["report"], ["backup", machine.state / "copy.db"]:
        machine.run(*command)
        assert set(owners().values()) == {NOBODY}, command
    with Database(machine.state / "cleopatra.db").serve() as daemon:
        daemon.wait_caught_up()
        daemon.kill()
    assert owners() == dict.fromkeys(
        ["copy.db", *(f"cleopatra.db{end}" for end in ("", "-wal", "-shm", ".lock"))], NOBODY)
    machine.import_one(user=NOBODY)


@needs_root
def test_a_backup_by_root_is_not_given_to_a_stranger(machine):
    machine.import_one()
    os.chown(machine.here, NOBODY, NOBODY)
    machine.run("backup", "copy.db")
    assert (machine.here / "copy.db").stat().st_uid == 0


def test_each_command_has_help_with_examples_that_use_its_options():
    commands = re.findall(r"^  (\w+) ", execute([BINARY, "--help"]).stdout, re.MULTILINE)
    assert {"serve", "import", "backup"} <= set(commands)
    for command in commands:
        usage, examples = execute([BINARY, command, "--help"]).stdout.split("Examples:\n")
        assert f"cleopatra {command} [OPTION" in usage
        lines = examples.strip().splitlines()
        assert len(lines) >= 2, command
        for line in lines:
            words = shlex.split(line[line.index(f"cleopatra {command}"):].split("|")[0])
            for option in (word for word in words if word.startswith("--")):
                assert re.search(rf"  {option}[= ]", usage), line
