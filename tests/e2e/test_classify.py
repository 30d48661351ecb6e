"""The targets `bot` and `goal` on made-up logs, and POST /v1/classify."""
import json
import random

import pytest

from harness import BROWSER, log_line

MONDAY = 1767571200  # 2026-01-05
DAY = 86400
GOAL = {"classify.goal": "/thanks*"}
SEARCH = "https://www.google.com/"


def visit(number, pages, **fields):
    """Pages ten seconds apart, each with a style sheet; 100 visits a day."""
    start = MONDAY + number // 100 * DAY + number % 100 * 800
    client = f"10.{number // 250}.{number % 250}.1"
    return [log_line(path, start + 10 * step, client, **fields)
            for step, page in enumerate(pages) for path in (page, "/site.css")]


def shop():
    """Those who enter on /offer mostly buy. A crawler takes single pages and no assets."""
    chance = random.Random(1)
    lines = []
    for number in range(900):
        entry = chance.choice(["/offer", "/blog"])
        buys = chance.random() < (0.9 if entry == "/offer" else 0.1)
        lines += visit(number, [entry, "/a", "/b", "/thanks" if buys else "/c"], referrer=SEARCH)
        lines.append(visit(number, ["/a"], agent="Googlebot/2.1")[0])
    return lines


def summaries(db, lines, settings=None):
    db.import_lines(lines)
    db.run("analyze", "--only", "classify", settings=settings)
    return {row["target"]: row for row in db.items("/v1/models")}


@pytest.fixture(scope="module")
def daemon(new_db):
    db = new_db()
    db.import_lines(shop(), settings={"pages.rewrite": r"^/item/\d+ /item"})
    db.run("analyze", settings=GOAL)
    with db.serve(settings=GOAL) as running:
        yield running


def post(daemon, body):
    return daemon.request("POST", "/v1/classify",
                          body if isinstance(body, bytes) else json.dumps(body))


def classify(daemon, body):
    answer = post(daemon, body)
    assert answer.status == 200, answer.body
    return answer.json()


def hits(*paths, **fields):
    return [{"path": path, "time": MONDAY + 10 * (step // 2), "bytes": 512, **fields}
            for step, path in enumerate(paths)]


def test_where_the_goal_falls_in_a_session_gives_nothing_away(db):
    """Chance alone decides, but only those who reach the goal have under three pages before it."""
    chance = random.Random(2)
    lines = []
    for number in range(3000):
        pages = [f"/{chance.randrange(5)}" for _ in range(12)]
        pages[1:] = ["/thanks" if chance.random() < 0.07 else page for page in pages[1:]]
        lines += visit(number, pages[:1] + ["/thanks"] if number % 20 == 0 else pages)
    goal = summaries(db, lines, GOAL)["goal"]
    assert goal["sessions"] > 2000 and goal["roc_area"] < 0.57


def test_a_target_that_cannot_be_asked_says_why(db):
    common = [line.split(' "http')[0] + "\n" for line in shop() if SEARCH in line]
    rows = summaries(db, common)
    assert "no user agent" in rows["bot"]["reason"]
    assert "classify.goal" in rows["goal"]["reason"]


def test_listed_networks_are_robots_to_learn_from(db):
    lines = [line for number in range(300) for line in visit(number, ["/"])]
    db.import_lines(lines, settings={"bots.networks": "10.1.0.0/16"})
    db.run("analyze", "--only", "classify")
    row = db.items("/v1/models/bot")[0]
    assert row["classes"] == ["bot", "human"] and list(map(sum, row["confusion"])) == [50, 250]


def test_behaviour_decides_and_the_agent_does_not(daemon):
    person = hits("/blog", "/site.css", "/a", "/site.css", "/b", "/site.css", "/c", "/site.css",
                  referrer=SEARCH)
    for session, expected in ((person, "human"), (hits("/a"), "bot")):
        honest = classify(daemon, {"agent": "Googlebot/2.1", "hits": session})
        disguised = classify(daemon, {"agent": BROWSER, "hits": session})
        assert (honest["declared"], disguised["declared"]) == (True, False)
        bot = disguised["targets"]["bot"]
        assert bot == honest["targets"]["bot"] and bot["class"] == expected
        assert sum(bot["probabilities"].values()) == pytest.approx(1)
        assert bot["beats_floor"] and bot["model"] and bot["reason"] is None


def test_the_goal_is_forecast_from_the_opening(daemon):
    def forecast(*pages):
        return classify(daemon, hits(*pages, referrer=SEARCH))["targets"]["goal"]

    assert (forecast("/offer")["class"], forecast("/blog")["class"]) == ("reached", "missed")
    assert forecast("/blog", "/thanks", "/a") == forecast("/blog")
    assert forecast("/thanks")["class"] is None and "before" in forecast("/thanks")["reason"]
    assert classify(daemon, ["/offer"])["targets"]["goal"]["class"] == "reached"


def test_pages_are_named_by_the_historys_rules(daemon):
    answer = classify(daemon, {"hits": [
        "/item/7?colour=red", "/site.css", "/feed", {"path": "/gone", "status": 404},
        {"path": "/form", "method": "post"}, "https://Shop.example:443/%61#top", "docs/intro"]})
    assert answer["pages"] == ["/item", "/a", "/docs/intro"]


def test_ordinary_spellings_give_the_same_answer(daemon):
    plain = classify(daemon, {"agent": "curl/8", "hits": hits("/blog", "/a", "/b")})
    other = {"session": "ignored", "hits": [
        {"URL": "http://shop.example/b", "timestamp": "2026-01-05T01:00:10+01:00", "size": "512"},
        {"page": "/blog", "time_local": "05/Jan/2026:00:00:00 +0000", "body_bytes_sent": 512.0,
         "User-Agent": "curl/8", "referer": "-", "status": "200", "host": None},
        {"uri": "/a", "ts": MONDAY + 0.25, "bytes": 512}]}
    assert classify(daemon, b"\xef\xbb\xbf" + json.dumps(other).encode()) == plain


@pytest.mark.parametrize("body, field", [
    (b"", "'hits'"), (b'{"hits": [', "JSON"), (b'["/\xff"]', "JSON"), (7, "'hits'"), ({}, "'hits'"),
    ({"hits": []}, "'hits'"), ({"hits": "/"}, "'hits'"), (["/"] * 5001, "5000"),
    (["/", {}], "'hits[1].path'"), ([3], "'hits[0].path'"), ([{"page": 3}], "'hits[0].page'"),
    (hits("/", status=20), "'hits[0].status'"), (hits("/", status=200.5), "'hits[0].status'"),
    (hits("/", bytes=-1), "'hits[0].bytes'"), (hits("/", bytes="nan"), "'hits[0].bytes'"),
    (hits("/", time="noon"), "'hits[0].time'"), (hits("/", time=-5), "'hits[0].time'"),
    (hits("/", time=1e30), "'hits[0].time'"), (hits("/", time=True), "'hits[0].time'"),
    (hits("/") + hits("/", time=MONDAY + 2 * DAY), "'time'"),
    ({"agent": [], "hits": ["/"]}, "'agent'"),
], ids=lambda value: str(value)[:30])
def test_a_bad_body_is_refused_by_its_field(daemon, body, field):
    answer = post(daemon, body)
    assert answer.status == 400 and field in answer.json()["detail"]


def test_the_limits_are_exact(daemon):
    assert len(classify(daemon, ["/"] * 5000)["pages"]) == 5000
    assert post(daemon, b'["/"]'.ljust(1 << 20)).status == 200
    assert post(daemon, b'["/"]'.ljust((1 << 20) + 1)).status == 413


def test_before_any_training_each_target_has_a_reason(db):
    with db.serve() as empty:
        answer = classify(empty, ["/"])
    assert answer["cluster"] is None and set(answer["targets"]) == {"daypart", "bot", "goal"}
    assert all(row["class"] is None and row["reason"] for row in answer["targets"].values())


def test_a_session_follows_the_cluster_of_its_pages(db, planted):
    db.import_files(planted(seed=2, days=30, sessions=300))
    db.run("analyze", "--only", "cluster")
    clusters = db.items("/v1/clusters")
    assert clusters
    with db.serve() as running:
        for cluster in clusters:
            members = db.items(f"/v1/clusters/{cluster['id']}/members")
            pages = max((member["pages"] for member in members), key=len)
            for spelled in (pages, [f"https://shop.example{page}" for page in pages]):
                answer = classify(running, spelled)
                assert (answer["cluster"], answer["pages"]) == (cluster["id"], pages)
        assert classify(running, ["/nowhere"])["cluster"] is None
