"""`make distcheck`: each way to install the last commit gives a daemon that needs no sources."""
import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import Daemon, append, execute, log_line
from inputs import ROOT


def make(source, *arguments):
    execute(["make", "-s", *arguments], cwd=source, env={"MAKEFLAGS": "", "MAKELEVEL": "0"})


def from_clone(clone, root):
    make(clone, "install", f"DESTDIR={root}", "PREFIX=/usr")


def from_tarball(clone, root):
    make(clone, "dist")
    [tarball] = clone.glob("build/*.tar.gz")
    execute(["tar", "xf", tarball], cwd=clone.parent)
    shutil.rmtree(clone)
    [source] = clone.parent.glob("cleopatra-*")
    from_clone(source, root)


def from_deb(clone, root):
    make(clone, "deb")
    [package] = clone.glob("build/*.deb")
    execute(["dpkg-deb", "--extract", package, root])


def ordinary_user():
    """Options for Popen."""
    nobody = pwd.getpwnam("nobody")
    return {} if os.geteuid() else {
        "user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@pytest.fixture
def root():
    """Unlike pytest's own folders, it is open to another user."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@pytest.mark.parametrize("install", [from_clone, from_tarball, from_deb])
def test_the_installed_daemon_follows_a_log_and_serves_the_dashboard(install, root, tmp_path):
    clone = tmp_path / "sources" / "clone"
    execute(["git", "clone", ROOT.as_uri(), clone])
    install(clone, root)
    shutil.rmtree(clone.parent)

    user = ordinary_user()
    log = append(root / "access.log", log_line("/first"))
    for path in root, log:
        os.chown(path, user.get("user", -1), -1)
    with open(tmp_path / "messages", "w") as messages:
        daemon = Daemon(subprocess.Popen(
            [root / "usr/bin/cleopatra", "serve", "--config", root / "etc/cleopatra/cleopatra.conf",
             "--db", "site.db", "--listen", "127.0.0.1:0", log],
            cwd=root, stderr=messages, **user), Path(messages.name))
    try:
        daemon.wait_listening()
        daemon.wait_hits(1)
        append(log, log_line("/second"))
        daemon.wait_hits(2)
        assert daemon.request("GET", "/").body == (ROOT / "api/web/index.html").read_bytes()
        assert daemon.request("GET", "/web/chart.js").status == 200
        daemon.stop()
    finally:
        daemon.kill()
