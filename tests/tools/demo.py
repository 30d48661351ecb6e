"""Serve a sample site: write its log up to this moment, follow it, and keep adding visits."""
import argparse
import datetime as dt
import itertools
import re
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

from sample_site import DAYS, log_lines

USUAL_PORT = 8470
LINES_PER_SECOND = 2
STAMP = re.compile(r"\[(.*?) \+0000\]")
STAMP_FORMAT = "%d/%b/%Y:%H:%M:%S"
SETTINGS = """\
[history]
timezone = UTC

[classify]
goal = */download
max_sessions = 10000

[watch shop]
pages = /shop/*
over = 1d
"""
TOUR = {
    "/v1/status": "lines read so far; ask again, and there are more",
    "/v1/days?format=csv": "hits and sessions by day",
    "/v1/paths?limit=5": "the paths that visitors take",
    "/v1/clusters": "paths that rise and fall together",
    "/v1/runs": "each clustering run and its quality",
    "/v1/models/daypart": "the classifiers' scores",
}


def write_history(log: Path, sessions: int) -> deque[str]:
    """Writes the days up to now, and returns the last lines as material for live visits."""
    past = list(log_lines(dt.datetime.now(dt.timezone.utc), sessions))
    log.write_text("".join(past))
    return deque(past, maxlen=20000)


def default_address() -> str:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", USUAL_PORT))
        except OSError:
            return "127.0.0.1:0"
    return f"127.0.0.1:{USUAL_PORT}"


def relay_messages(messages: TextIO) -> None:
    """Passes the daemon's messages on, and gives the tour once there is something to see."""
    url = ""
    for message in messages:
        print(message, end="", file=sys.stderr, flush=True)
        if listening := re.search(r"listening on (\S+)", message):
            url = listening[1]
        elif "caught up" in message:
            commands = {f"curl '{url}{route}'": what for route, what in TOUR.items()}
            width = max(map(len, commands))
            print(f"\nThe dashboard is at {url}/\n")
            print("Clusters and models take a few seconds more. The API has the same figures:\n")
            for command, what in commands.items():
                print(f"  {command:{width}}  # {what}")
            print("\nCtrl-C stops the demo and removes its files.", flush=True)


def add_visits(log: Path, material: deque[str], daemon: subprocess.Popen[str]) -> None:
    for line in itertools.cycle(material):
        time.sleep(1 / LINES_PER_SECOND)
        if daemon.poll() is not None:
            sys.exit("The daemon has stopped.")
        with log.open("a") as output:
            output.write(STAMP.sub(time.strftime(f"[{STAMP_FORMAT} +0000]", time.gmtime()), line))


def run_demo(folder: Path, arguments: argparse.Namespace) -> None:
    log = folder / "access.log"
    print(f"Writing {DAYS} days of a sample site to {log}", flush=True)
    material = write_history(log, arguments.sessions)
    config = folder / "demo.conf"
    config.write_text(SETTINGS)
    command = [arguments.binary, "serve", "--db", folder / "demo.db", "--config", config,
               "--listen", arguments.listen or default_address(), log]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as daemon:
        relay = threading.Thread(target=relay_messages, args=[daemon.stderr])
        relay.start()
        try:
            add_visits(log, material, daemon)
        finally:
            daemon.terminate()
            relay.join()


def interrupt(*_: object) -> None:
    """Ends the demo. Later signals, such as the one that make passes on, let it clean up."""
    handle_stop_signals(signal.SIG_IGN)
    sys.exit(0)


def handle_stop_signals(handler: Callable[..., None] | signal.Handlers) -> None:
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, handler)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--listen", help=f"by default port {USUAL_PORT}, or a free one")
    parser.add_argument("--sessions", type=int, default=1500, help="on an ordinary weekday")
    arguments = parser.parse_args()
    handle_stop_signals(interrupt)
    with tempfile.TemporaryDirectory(prefix="cleopatra-demo-") as folder:
        run_demo(Path(folder), arguments)


if __name__ == "__main__":
    main()
