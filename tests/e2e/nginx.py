"""Debian's nginx on loopback, with a prefix of its own and the stock log format."""
import contextlib
import http.client
import os
import shutil
import signal
import socket
import subprocess

from harness import BROWSER, ENVIRONMENT, PATIENCE, wait_until

CONFIG = """
daemon off;
user root;  # so that the worker can reopen the log; ignored unless root starts it
pid nginx.pid;
events {}
http {
    access_log access.log combined;
    client_body_temp_path temp;
    fastcgi_temp_path temp;
    proxy_temp_path temp;
    scgi_temp_path temp;
    uwsgi_temp_path temp;
    %s
}
"""

SITE = """
server {
    listen 127.0.0.1:PORT;
    location / { return 200 "page"; }
    location /missing { return 404; }
}
"""


class Nginx:
    def __init__(self, process, port, log):
        self.process, self.port, self.log = process, port, log
        self.requests = 0

    def visit(self, path="/", agent=BROWSER):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        with contextlib.closing(connection):
            connection.request("GET", path, headers={"User-Agent": agent})
            connection.getresponse().read()
        self.requests += 1

    def reopen_log(self):
        self.process.send_signal(signal.SIGUSR1)
        wait_until(self.log.exists)


@contextlib.contextmanager
def running_nginx(prefix, server=SITE, workers=1):
    """`server` is a server block that listens on 127.0.0.1:PORT."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "nginx is missing; 'make setup' installs it"

    # It cannot report a port of its own choosing, but it takes sockets that NGINX names.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        port = listener.getsockname()[1]
        (prefix / "nginx.conf").write_text(CONFIG % server.replace(":PORT", f":{port}"))
        process = subprocess.Popen(
            [program, "-p", prefix, "-c", "nginx.conf", "-e", "error.log",
             "-g", f"worker_processes {workers};"],
            pass_fds=[listener.fileno()], env={**ENVIRONMENT, "NGINX": f"{listener.fileno()};"})
    try:
        wait_until(lambda: (prefix / "nginx.pid").exists() or process.poll() is not None)
        assert process.poll() is None, (prefix / "error.log").read_text()
        yield Nginx(process, port, prefix / "access.log")
    finally:
        process.terminate()
        process.wait(PATIENCE)
