"""nginx under load, logrotate and `kill -9`, all at once, end as one clean import does.

TORTURE_KILLS=200 gives the long form, and TORTURE_SEED another schedule.
"""
import contextlib
import itertools
import os
import random
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import BROWSER, execute, wait_until
from nginx import running_nginx
from numbered import counts

# The worker has left the old file once the new one has a line, and only then may gzip take it.
REOPEN = """create
postrotate
    kill -USR1 {pid}
    until [ -s {log} ]; do sleep 0.01; done
endscript"""
ROTATIONS = {
    "rename": REOPEN,
    "copytruncate": "copytruncate\ncompress",
    "compress": f"compress\n{REOPEN}",
    "delaycompress": f"compress\ndelaycompress\n{REOPEN}",
}
KILLS = int(os.environ.get("TORTURE_KILLS", 28)) // len(ROTATIONS)
SEED = os.environ.get("TORTURE_SEED", "1")
PAGES = ["/", "/docs", "/docs/install", "/blog", "/pricing", "/missing"]
SETTINGS = {"history.min_sessions": 1}


class Site:
    def __init__(self, nginx, rotation):
        self.nginx, self.rotation = nginx, rotation
        self.visitors = itertools.count()
        self.load = threading.Lock()
        self.config = nginx.log.with_name("logrotate.conf")
        rules = ROTATIONS[rotation].format(pid=nginx.process.pid, log=nginx.log)
        self.config.write_text(f"{nginx.log} {{\nrotate 500\n{rules}\n}}\n")
        self.config.chmod(0o600)

    def visit(self, chance):
        agent = f"{BROWSER} Build/{next(self.visitors)}"
        for page in chance.sample(PAGES, chance.randint(1, 4)):
            with self.load:
                self.nginx.visit(page, agent)

    @contextlib.contextmanager
    def held(self):
        """No request is made or still to be logged."""
        with self.load:
            last = f"/missing/{self.nginx.requests} "
            self.nginx.visit(last.strip())
            wait_until(lambda: last in self.nginx.log.read_text())
            yield

    def rotate(self, _):
        program = shutil.which("logrotate", path=f"{os.environ['PATH']}:/usr/sbin")
        assert program, "logrotate is missing; 'make setup' installs it"
        # copytruncate itself drops what is written between the copy and the truncation.
        with self.held() if self.rotation == "copytruncate" else contextlib.nullcontext():
            execute([program, "--force", "--state", self.config.with_suffix(".state"), self.config])


@contextlib.contextmanager
def repeating(action, *pauses):
    chance = random.Random(f"{SEED} {action.__name__}")
    ended = threading.Event()

    def repeat():
        while not ended.wait(chance.uniform(*pauses)):
            action(chance)

    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(repeat)
        try:
            yield
        finally:
            ended.set()
        outcome.result()


def history(api):
    return counts(api), api.items("/v1/days"), api.items("/v1/paths")


@pytest.mark.parametrize("rotation", ROTATIONS)
def test_rotations_and_crashes_leave_the_history_of_a_clean_import(new_db, tmp_path, rotation):
    followed, imported = new_db(), new_db()
    chance = random.Random(f"{SEED} {rotation}")
    with running_nginx(tmp_path) as nginx:
        site = Site(nginx, rotation)
        # Nothing tells an import the order of two files that lie within the same second.
        with repeating(site.visit, 0, 0.02), repeating(site.rotate, 1.1, 1.4):
            for _ in range(KILLS):
                pattern = chance.choice([nginx.log, f"{nginx.log}*"])
                with followed.serve(pattern, settings=SETTINGS) as daemon:
                    time.sleep(chance.random() ** 2)  # often amid its catching up
                    daemon.kill()
            wait_until(lambda: len(list(tmp_path.glob("access.log*"))) > 2)
        with site.held():
            imported.import_files(*tmp_path.glob("access.log*"), settings=SETTINGS)

    assert counts(imported) == (nginx.requests, nginx.requests, 0)
    assert imported.items("/v1/paths")
    with followed.serve(nginx.log, settings=SETTINGS) as daemon:
        daemon.wait_caught_up()
        assert history(daemon) == history(imported)
