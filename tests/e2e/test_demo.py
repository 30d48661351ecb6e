"""What `make demo` runs."""
import datetime as dt
import json
import re
import signal
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

from harness import BINARY, ENVIRONMENT, PATIENCE, ROOT, SANITIZER_REPORT, wait_until


def fetch(url):
    with build_opener(ProxyHandler({})).open(url, timeout=PATIENCE) as response:
        return response.read()


def test_the_demo_serves_a_growing_log_that_ends_now_and_cleans_up(tmp_path):
    scratch, screen = tmp_path / "scratch", tmp_path / "screen"
    scratch.mkdir()
    with screen.open("w") as output:
        demo = subprocess.Popen(
            [sys.executable, ROOT / "tests/tools/demo.py", BINARY, "--listen=127.0.0.1:0",
             "--sessions=60"],
            stdout=output, stderr=output, env={**ENVIRONMENT, "TMPDIR": str(scratch)})
    try:
        wait_until(lambda: "Ctrl-C" in screen.read_text() or demo.poll() is not None)
        urls = re.findall(r"curl '(.*?)'", screen.read_text())
        assert urls and all(fetch(url) for url in urls), screen.read_text()
        dashboard = re.search(r"The dashboard is at (\S+)", screen.read_text())
        assert dashboard.start() < screen.read_text().index("curl")
        assert b"<html" in fetch(dashboard[1])

        status_url = next(url for url in urls if url.endswith("/v1/status"))
        first = json.loads(fetch(status_url))
        assert first["lines"]["rejected"] == 0 and first["days"] >= 59
        wait_until(lambda: json.loads(fetch(status_url))["hits"] > first["hits"])

        lines = next(scratch.glob("*/access.log")).read_text()
        times = [dt.datetime.strptime(stamp, "%d/%b/%Y:%H:%M:%S %z").timestamp()
                 for stamp in re.findall(r"\[(.*?)\]", lines)[-1000:]]
        assert 0 <= dt.datetime.now().timestamp() - max(times) < PATIENCE
    finally:
        demo.send_signal(signal.SIGINT)
        status = demo.wait(PATIENCE)
    assert status == 0 and not SANITIZER_REPORT.search(screen.read_text()), screen.read_text()
    assert list(scratch.iterdir()) == []
