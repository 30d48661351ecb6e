"""/metrics and the alert rules, judged by Debian's Prometheus and its promtool."""
import contextlib
import http.client
import json
import re
import socket
import subprocess
import time
from urllib.parse import urlencode

import pytest

from harness import append, execute, log_line, wait_until
from inputs import ROOT
from test_alerts import lines, outage, replay, visits

RULES = ROOT / "conf" / "prometheus-rules.yml"
SHOP_VIEWS = 'watch_page_views_total{watch="shop"}'


def samples(text):
    """The values by series, without the prefix, once promtool has accepted the text."""
    execute(["promtool", "check", "metrics"], stdin=text)
    return {series: float(value)
            for series, value in re.findall(r"^cleopatra_(.*) (\S+)$", text, re.M)}


def scrape(daemon):
    return samples(daemon.request("GET", "/metrics").body.decode())


def views(page, count, **fields):
    return [log_line(page, client=f"198.51.100.{visitor}", **fields) for visitor in range(count)]


@pytest.fixture
def watching(db, tmp_path):
    """Starts a daemon with two watches, which follows a log."""
    config = append(tmp_path / "site.conf",
                    "[watch shop]\npages = /shop/*\n[watch all]\ndrop = 50%\n")
    return lambda log: db.serve("--config", config, log)


@contextlib.contextmanager
def prometheus(folder, daemon):
    """Yields a function that gives a query's values, or none while the server is starting."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config = append(folder / "prometheus.yml", json.dumps({
        "global": {"scrape_interval": "200ms"},
        "rule_files": [str(RULES)],
        "scrape_configs": [{"job_name": "cleopatra",
                            "static_configs": [{"targets": [f"{daemon.host}:{daemon.port}"]}]}]}))
    server = subprocess.Popen([
        "prometheus", f"--config.file={config}", f"--storage.tsdb.path={folder / 'tsdb'}",
        f"--web.listen-address=127.0.0.1:{port}", "--log.level=warn"])

    def query(expression):
        assert server.poll() is None
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as link:
            try:
                link.request("GET", "/api/v1/query?" + urlencode({"query": expression}))
            except ConnectionRefusedError:
                return []
            answer = link.getresponse()
            found = [] if answer.status == 503 else json.load(answer)["data"]["result"]
        return [float(series["value"][1]) for series in found]

    try:
        yield query
    finally:
        server.kill()
        server.wait()


def test_prometheus_scrapes_the_daemon_and_finds_what_the_rules_name(watching, tmp_path):
    log = append(tmp_path / "access.log", views("/shop/hat", 7) + ["no log line\n"] * 2)
    with watching(log) as daemon, prometheus(tmp_path, daemon) as query:
        daemon.wait_hits(7)
        wait_until(lambda: query(f"cleopatra_{SHOP_VIEWS}") == [7])
        assert query('up{job="cleopatra"}') == [1]
        assert query('cleopatra_lines_total{outcome="rejected"}') == [2]
        assert query("sum(cleopatra_rejected_lines_total)") == [2]
        selectors = re.findall(r"cleopatra_\w+(?:{.*?})?", RULES.read_text())
        assert selectors and [selector for selector in selectors if not query(selector)] == []


def test_watches_count_what_people_did_since_the_start(db, watching, tmp_path):
    db.import_lines(views("/shop/before", 9))
    log = append(tmp_path / "access.log", (
        views("/shop/hat", 5) + views("/shop/gone", 2, status=404) + views("/blog", 4)
        + views("/shop/pay", 3, status=502, method="POST") + views("/shop/hat.png", 1)
        + views("/shop/hat", 6, agent="Googlebot/2.1")))
    with watching(log) as daemon:
        daemon.wait_hits(30)
        found = scrape(daemon)
        assert found[SHOP_VIEWS] == 5
        assert found['watch_page_views_total{watch="all"}'] == 9
        assert found['watch_errors_total{watch="shop",class="4xx"}'] == 2
        assert found['watch_errors_total{watch="shop",class="5xx"}'] == 3

        # Three visitors turn out to be robots, and a counter must not fall.
        append(log, views("/robots.txt", 3) + views("/shop/hat", 1, when=time.time()))
        wait_until(lambda: scrape(daemon)[SHOP_VIEWS] != 5)
        assert scrape(daemon)[SHOP_VIEWS] == 6


def test_sources_steps_and_requests_have_safe_and_bounded_labels(db, tmp_path):
    db.import_files(append(tmp_path / "imported.log", views("/old", 1)))
    log = append(tmp_path / 'a"b\\c\n\x1b.log', views("/", 2))
    missing = append(tmp_path / "missing.log", "")
    with db.serve(log, missing) as daemon:
        daemon.wait_status(lambda status: status["hits"] == 3 and status["last_run"])
        missing.unlink()
        daemon.wait_status(lambda status: status["sources"][0]["problem"], timeout=20)
        for number in range(3):
            assert daemon.request("GET", f"/secret{number}").status == 404
        response = daemon.request("GET", "/metrics")
    assert response.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    assert not re.search(rb"secret|imported|\x1b", response.body)
    found = samples(response.body.decode())
    assert found[rf'source_lag_bytes{{source="{tmp_path}/a\"b\\c\n\\x1b.log"}}'] == 0
    assert found[f'source_problem{{source="{tmp_path}/missing.log"}}'] == 1
    assert found['http_requests_total{method="",route="other",class="4xx"}'] == 3
    assert found['http_request_duration_seconds_bucket{method="",route="other",le="+Inf"}'] == 3
    assert found['job_duration_seconds_count{step="roll_up"}'] >= 1
    assert found['job_duration_seconds_sum{step="roll_up"}'] > 0
    assert found['job_failures_total{step="roll_up"}'] == 0


def test_get_agrees_with_the_other_routes(db):
    db.import_lines(lines(visits(10), outage(500, hours=12)))
    assert "drift_score" not in samples(db.run("get", "/metrics").stdout)
    replay(db)
    db.run("analyze", "--only", "classify", settings={"classify.max_sessions": 300})
    found, status = samples(db.run("get", "/metrics").stdout), db.get("/v1/status")
    assert found['lines_total{outcome="parsed"}'] == status["hits"]
    assert found["caught_up"] == 1
    assert found["clusters"] == status["last_run"]["clusters"]
    assert found["drift_score"] == pytest.approx(status["last_run"]["drift"], abs=1e-4)
    assert (found['open_alerts{kind="errors"}'], found['open_alerts{kind="dropped"}']) == (1, 0)
    scores = {f'model_roc_area{{target="{row["target"]}"}}': row["roc_area"]
              for row in db.items("/v1/models") if row["roc_area"] is not None}
    assert scores and {name: found[name] for name in scores} == pytest.approx(scores, abs=1e-4)


def test_each_rule_fires_on_its_trouble_and_none_when_all_is_well(tmp_path):
    execute(["promtool", "check", "rules", RULES])
    series = {  # the values each minute: when well, and in trouble
        'up{job="cleopatra"}': ("1x40", "0x40"),
        "cleopatra_caught_up": ("1x40", "0x40"),
        'cleopatra_lines_total{outcome="parsed"}': ("0+1000x40", "0+1000x40"),
        'cleopatra_lines_total{outcome="rejected"}': ("0+10x40", "0+100x40"),
        **dict.fromkeys(["cleopatra_job_failing", "cleopatra_source_problem",
                         'cleopatra_open_alerts{kind="errors"}',
                         'cleopatra_open_alerts{kind="source_silent"}', "cleopatra_webhook_failing",
                         "cleopatra_webhook_pending_messages"], ("0x40", "1x40"))}
    firing = 'count(ALERTS{alertstate="firing"}) or vector(0)'
    cases = [{"interval": "1m",
              "input_series": [{"series": name, "values": values[side]}
                               for name, values in series.items()],
              "promql_expr_test": [{"expr": firing, "eval_time": "35m",
                                    "exp_samples": [{"value": count}]}]}
             for side, count in enumerate([0, RULES.read_text().count("- alert:")])]
    plan = append(tmp_path / "plan.yml", json.dumps({"rule_files": [str(RULES)], "tests": cases}))
    execute(["promtool", "test", "rules", plan])
