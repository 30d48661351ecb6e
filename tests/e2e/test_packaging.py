"""What `make install`, `make dist` and `make deb` give, with the binary that is already built."""
import json
import re
import shutil
import tarfile

import pytest

from harness import BINARY, append, execute, log_line
from inputs import ROOT

UNITS = ["cleopatra.service", "cleopatra@.service"]


def needs(*tools):
    missing = [tool for tool in tools if not shutil.which(tool)]
    if missing:
        pytest.skip(f"needs {' and '.join(missing)}")


def make(goal, **variables):
    variables |= {"PROGRAM": BINARY, "DEB_PROGRAM": BINARY}
    execute(["make", "-s", goal, *(f"{name}={value}" for name, value in variables.items())],
            cwd=ROOT, env={"MAKEFLAGS": ""})


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def version():
    return execute([BINARY, "--version"]).stdout.split()[1]


def commands():
    names = re.findall(r"^  ([a-z]+)  ", execute([BINARY, "--help"]).stdout, re.MULTILINE)
    assert "serve" in names
    return names


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    make("install", PREFIX=folder)
    return folder


def test_an_edited_config_outlives_install_and_uninstall(tmp_path):
    make("install", DESTDIR=tmp_path)
    assert execute([tmp_path / "usr/local/bin/cleopatra", "--version"]).stdout.split() == [
        "cleopatra", version()]
    config = tmp_path / "etc/cleopatra/cleopatra.conf"
    config.write_text("# mine\n")
    make("install", DESTDIR=tmp_path)
    make("uninstall", DESTDIR=tmp_path)
    assert files(tmp_path) == {"etc/cleopatra/cleopatra.conf"}
    assert config.read_text() == "# mine\n"


@pytest.mark.parametrize("servers", [("nginx", "apache2"), ("apache2", "nginx")])
def test_the_packaged_config_suits_no_server_either_or_both(prefix, db, tmp_path, servers):
    config = tmp_path / "moved.conf"
    packaged = (prefix / "etc/cleopatra/cleopatra.conf").read_text()
    config.write_text(packaged.replace("/var/log", str(tmp_path)))

    def problems(status):
        return sum(source["problem"] is not None for source in status["sources"])

    with db.serve("--config", config) as daemon:
        daemon.wait_status(lambda status: problems(status) == 2)
        for count, server in enumerate(servers, 1):
            (tmp_path / server).mkdir()
            append(tmp_path / server / "error.log", log_line(f"/{server}/error"))
            append(tmp_path / server / "access.log", log_line(f"/{server}"))
            assert daemon.wait_hits(count)["lines"]["read"] == count
            daemon.wait_status(lambda status: problems(status) == 0)
            db.run("check", "--config", config)


@pytest.mark.parametrize("name", UNITS)
def test_a_unit_is_valid_and_rated_2_or_lower(prefix, name):
    needs("systemd-analyze", "kill")
    unit = prefix / "lib/systemd/system" / name
    assert name not in execute(["systemd-analyze", "verify", "--man=no", unit]).stderr
    execute(["systemd-analyze", "security", "--offline=true", "--threshold=20", unit])


def test_an_instance_has_a_config_and_a_database_of_its_own(prefix):
    assert (f"\nExecStart={prefix}/bin/cleopatra serve --config {prefix}/etc/cleopatra/%i.conf "
            "--db /var/lib/cleopatra/%i.db\n"
            ) in (prefix / "lib/systemd/system/cleopatra@.service").read_text()


def complete(*words):
    script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _cleopatra "$1";'
              'echo "${COMPREPLY[@]}"')
    return execute(["bash", "-c", script, ROOT / "conf/completion.bash", BINARY,
                    *words]).stdout.split()


def test_the_man_page_and_the_completion_know_every_command_and_option():
    manual = (ROOT / "conf/cleopatra.1").read_text().replace("\\-", "-")
    entries = dict(re.findall(r"^\.TP\n\\fB([a-z]+)\\fR(.*)", manual, re.MULTILINE))
    common = manual.split(".SH OPTIONS")[1].split(".SH")[0]
    for command in commands():
        assert command in complete(command[:2])
        assert set(complete(command, "--")) == set(
            re.findall(r"--[a-z-]+", entries[command] + common)), command
    assert complete("report", "--format", "=", "m") == ["markdown"]


def test_the_tarball_holds_the_sources_under_its_version(tmp_path):
    needs("git")
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    make("dist", OUTPUT=tmp_path)
    name = f"cleopatra-{version()}"
    with tarfile.open(tmp_path / f"{name}.tar.gz") as archive:
        assert {f"{name}/Makefile", f"{name}/daemon/main.c"} <= set(archive.getnames())


def test_clang_takes_the_hardening_flags_without_a_warning(tmp_path):
    needs("clang-22")
    compiled = tmp_path / "objects/api/token.o"
    make(compiled, BUILD=tmp_path, VARIANT="hardened", CC="clang-22", CI="true")
    assert b"__stack_chk_fail" in compiled.read_bytes()


def test_the_deb_has_its_dependencies_its_conffile_and_a_working_program(tmp_path):
    needs("dh", "dpkg-deb")
    # A sanitizer's library may come with a compiler that is in no package.
    make("deb", OUTPUT=tmp_path, SHLIBDEPS_FLAGS="--ignore-missing-info")
    [package] = tmp_path.glob(f"cleopatra_{version()}_*.deb")
    root = tmp_path / "unpacked"
    execute(["dpkg-deb", "--raw-extract", package, root])
    assert "libsqlite3-0 (>=" in (root / "DEBIAN/control").read_text()
    assert (root / "DEBIAN/conffiles").read_text() == "/etc/cleopatra/cleopatra.conf\n"
    assert "enable 'cleopatra.service'" in (root / "DEBIAN/postinst").read_text()
    assert "=/usr/bin/cleopatra serve" in (root / "lib/systemd/system" / UNITS[0]).read_text()
    program, database = root / "usr/bin/cleopatra", tmp_path / "site.db"
    execute([program, "import", "--db", database, "-"], stdin=log_line())
    assert json.loads(execute([program, "get", "--db", database, "/v1/status"]).stdout)["hits"] == 1
