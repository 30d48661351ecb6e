"""Drives the real binary: one-off commands on a scratch database, and the daemon over HTTP."""
import contextlib
import datetime as dt
import http.client
import json
import os
import re
import signal
import subprocess
import tempfile
import time
from collections import namedtuple
from pathlib import Path
from urllib.parse import quote

from inputs import ROOT

BINARY = Path(os.environ.get("CLEOPATRA", ROOT / "build" / "cleopatra")).resolve()
BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
PATIENCE = 120  # seconds; only a failing test waits this long
SANITIZER_REPORT = re.compile(r"\w+Sanitizer|runtime error:|-CRITICAL \*\*")

# GLib's slice allocator hides its memory from the sanitizers. The root hides an installed service.
ENVIRONMENT = {**os.environ, "TZ": "UTC", "LC_ALL": "C.UTF-8", "G_SLICE": "always-malloc",
               "CLEOPATRA_ROOT": "/nonexistent"}


def wait_until(condition, timeout=PATIENCE):
    """Returns the first true result of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        code = condition.__code__
        assert time.monotonic() < deadline, (
            f"the condition at {code.co_filename}:{code.co_firstlineno} "
            f"was still false after {timeout} s")
        time.sleep(0.02)
    return result


def log_line(path="/", when="2026-01-05 12:00:00", client="203.0.113.7", agent=BROWSER,
             status=200, method="GET", referrer="-", size=512):
    """One combined-format line. `when` is ISO text, a datetime or epoch seconds; UTC if unzoned."""
    if isinstance(when, str):
        when = dt.datetime.fromisoformat(when)
    elif not isinstance(when, dt.datetime):
        when = dt.datetime.fromtimestamp(when, dt.timezone.utc)
    stamp = when.replace(tzinfo=when.tzinfo or dt.timezone.utc).strftime("%d/%b/%Y:%H:%M:%S %z")
    return (f'{client} - - [{stamp}] "{method} {path} HTTP/1.1" {status} {size} '
            f'"{referrer}" "{agent}"\n')


def append(path, lines):
    """Adds text, bytes or a list of lines to a file, which it creates if need be."""
    content = lines if isinstance(lines, (str, bytes)) else "".join(lines)
    with open(path, "ab") as log:
        log.write(content if isinstance(content, bytes) else content.encode())
    return path


def execute(command, stdin=b"", status=0, env=None, cwd=None):
    """Runs a program to its end, and checks its exit status unless `status` is None."""
    result = subprocess.run(
        [str(word) for word in command], input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True, timeout=5 * PATIENCE, env={**ENVIRONMENT, **(env or {})}, cwd=cwd)
    result.stdout = result.stdout.decode(errors="replace")
    result.stderr = result.stderr.decode(errors="replace")
    assert not SANITIZER_REPORT.search(result.stderr), result.stderr
    assert result.returncode >= 0 and status in (None, result.returncode), (
        f"exit status {result.returncode}\n{result.stderr}")
    return result


def driver(name, *arguments, **options):
    """What tests/drivers/NAME.c prints."""
    return execute([BINARY.parent / "tests" / "drivers" / name, *arguments], **options).stdout


class Api:
    """What a database and a daemon have in common: `get(url)` gives the parsed answer."""

    def items(self, url):
        """Every row of a list, through all its pages."""
        page = self.get(url)
        rows = page["items"]
        while page["next"]:
            page = self.get(f"{url}{'&' if '?' in url else '?'}cursor={quote(page['next'])}")
            rows += page["items"]
        return rows


class Database(Api):
    """A database file. `settings` is a dictionary such as {"history.min_sessions": 1}."""

    def __init__(self, path):
        self.path = Path(path)

    def command_line(self, command, arguments, settings):
        assignments = [f"--set={key}={value}" for key, value in (settings or {}).items()]
        return list(map(str, (BINARY, command, "--db", self.path, *assignments, *arguments)))

    def run(self, command, *arguments, settings=None, **options):
        """Takes the options of `execute`."""
        options.setdefault("cwd", self.path.parent)
        return execute(self.command_line(command, arguments, settings), **options)

    def import_files(self, *files, **options):
        return self.run("import", *files, **options)

    def import_lines(self, lines, **options):
        return self.run("import", "-", stdin="".join(lines), **options)

    def get(self, url, **options):
        return json.loads(self.run("get", url, **options).stdout)

    @contextlib.contextmanager
    def serve(self, *arguments, settings=None, env=None, listen="127.0.0.1:0"):
        """Yields a listening Daemon, and afterwards checks that it stops cleanly."""
        arguments = ("--listen", listen, *arguments) if listen else arguments
        with tempfile.NamedTemporaryFile(dir=self.path.parent, suffix=".stderr") as messages:
            process = subprocess.Popen(
                self.command_line("serve", arguments, settings), stdin=subprocess.DEVNULL,
                stderr=messages, env={**ENVIRONMENT, **(env or {})}, cwd=self.path.parent)
            daemon = Daemon(process, Path(messages.name))
            try:
                daemon.wait_listening()
                yield daemon
                daemon.stop()
            finally:
                daemon.kill()
                print(daemon.messages())
            assert not SANITIZER_REPORT.search(daemon.messages())


class Response(namedtuple("Response", "status headers body")):
    def json(self):
        return json.loads(self.body)


class Daemon(Api):
    def __init__(self, process, messages_path):
        self.process = process
        self.messages_path = messages_path
        self.killed = False
        self.host = self.port = None

    def messages(self):
        """Its standard error so far."""
        return self.messages_path.read_text(errors="replace")

    def wait_listening(self):
        def address():
            assert self.process.poll() is None, self.messages()
            return re.search(r"listening on http://\[?([^\s\]]+)\]?:(\d+)\s", self.messages())

        match = wait_until(address)
        self.host, self.port = match[1], int(match[2])

    def connect(self):
        return http.client.HTTPConnection(self.host, self.port, timeout=PATIENCE)

    def request(self, method, url, body=None, headers=None):
        with contextlib.closing(self.connect()) as connection:
            connection.request(method, url, body, headers or {})
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())

    def get(self, url):
        response = self.request("GET", url)
        assert response.status == 200, response.body
        return response.json()

    def wait_status(self, condition, timeout=PATIENCE):
        """Returns the first answer of /v1/status that meets `condition`."""
        deadline = time.monotonic() + timeout

        def met():
            status = self.get("/v1/status")
            if condition(status):
                return status
            assert time.monotonic() < deadline, f"after {timeout} s the status is {status}"

        return wait_until(met, timeout + PATIENCE)

    def wait_caught_up(self):
        return self.wait_status(lambda status: status["caught_up"])

    def wait_hits(self, hits):
        """Waits until it is caught up with exactly that many hits."""
        return self.wait_status(lambda status: status["caught_up"] and status["hits"] == hits)

    def stop(self, signal_number=signal.SIGTERM):
        if not self.killed:
            self.process.send_signal(signal_number)
            assert self.process.wait(PATIENCE) == 0, self.messages()

    def kill(self):
        """Ends it as a crash would."""
        self.killed = True
        self.process.kill()
        self.process.wait()
