"""Debian's web servers on loopback, each with a prefix of its own and its stock log format. A
server's own messages go to its access log, as they do in a container."""
import contextlib
import os
import shutil
import socket
import subprocess
from collections import namedtuple

import pytest

from harness import ENVIRONMENT, PATIENCE, wait_until
from nginx import running_nginx

Server = namedtuple("Server", "port log")

APACHE = r"""
LoadModule mpm_event_module /usr/lib/apache2/modules/mod_mpm_event.so
LoadModule authz_core_module /usr/lib/apache2/modules/mod_authz_core.so
LoadModule alias_module /usr/lib/apache2/modules/mod_alias.so
ServerName www.example.org
Listen 127.0.0.1:{port}
User www-data
Group www-data
PidFile apache.pid
DefaultRuntimeDir .
DocumentRoot .
RedirectMatch 204 ^/$
ErrorLog access.log
LogFormat "%v:%p %h %l %u %t \"%r\" %>s %O \"%{{Referer}}i\" \"%{{User-Agent}}i\"" vhost_combined
LogFormat "%h %l %u %t \"%r\" %>s %O \"%{{Referer}}i\" \"%{{User-Agent}}i\"" combined
LogFormat "%h %l %u %t \"%r\" %>s %O" common
CustomLog access.log {format}
"""

CADDY = """{{
    admin off
    auto_https off
}}
http://:{port} {{
    bind 127.0.0.1
    log
    respond /missing 404
    respond "page"
}}
"""

HAPROXY = """
global
    log stdout format {format} local0
defaults
    log global
    mode http
    option httplog
    option dontlognull
    timeout connect 1m
    timeout client 1m
    timeout server 1m
frontend web
    bind fd@{socket}
    http-request return status 200 content-type text/plain string page unless {{ path /missing }}
    default_backend empty
backend empty
"""


def find_program(name):
    return (shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
            or pytest.skip(f"needs {name}, which 'make setup' installs"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def running(command, prefix, ready="", pass_fds=()):
    """Yields the log once it holds the text `ready`."""
    log = prefix / "access.log"
    home = {name: str(prefix) for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")}
    with open(log, "ab") as output:
        # Apache signals its whole process group when it stops.
        process = subprocess.Popen(command, cwd=prefix, stdout=output, stderr=output,
                                   env={**ENVIRONMENT, **home}, pass_fds=pass_fds,
                                   start_new_session=True)
    try:
        wait_until(lambda: ready in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        yield log
    finally:
        process.terminate()
        process.wait(PATIENCE)


@contextlib.contextmanager
def nginx(prefix):
    find_program("nginx")
    (prefix / "error.log").symlink_to("access.log")
    with running_nginx(prefix) as server:
        yield Server(server.port, server.log)


@contextlib.contextmanager
def apache(prefix, log_format):
    port = free_port()
    (prefix / "apache.conf").write_text(APACHE.format(port=port, format=log_format))
    command = [find_program("apache2"), "-d", prefix, "-f", "apache.conf", "-DFOREGROUND"]
    with running(command, prefix, ready="resuming normal operations") as log:
        yield Server(port, log)


@contextlib.contextmanager
def caddy(prefix):
    port = free_port()
    (prefix / "Caddyfile").write_text(CADDY.format(port=port))
    command = [find_program("caddy"), "run", "--config", "Caddyfile"]
    with running(command, prefix, ready="serving initial configuration") as log:
        yield Server(port, log)


@contextlib.contextmanager
def haproxy(prefix, framing):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (prefix / "haproxy.cfg").write_text(
            HAPROXY.format(socket=listener.fileno(), format=framing))
        command = [find_program("haproxy"), "-W", "-db", "-f", "haproxy.cfg"]
        with running(command, prefix, ready="Loading success", pass_fds=[listener.fileno()]) as log:
            yield Server(listener.getsockname()[1], log)
