"""Robots in disguise: /v1/suspects, and bot_share on clusters."""
import random

import pytest

from harness import BROWSER, append, log_line, wait_until

MONDAY = 1767571200  # 2026-01-05
HOUR, DAY = 3600, 86400
DAYS = 30
DISGUISE = "Mozilla/5.0 (Windows NT 10.0) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/99.0"


def crawl(chance, pages, when, client, agent):
    for page in pages:
        when += chance.randrange(1, 3)
        yield log_line(page, when, client, agent)


def browse(chance, pages, when, client, agent=BROWSER):
    referrer = "https://www.google.com/"
    for page in pages:
        yield log_line(page, when, client, agent, referrer=referrer)
        referrer = f"https://example.org{page}"
        yield log_line("/site.css", when, client, agent, referrer=referrer)
        when += chance.randrange(20, 200)


def site(declared=3, robot=crawl, disguises=(DISGUISE,), raid=0, days=range(DAYS)):
    """Each day: 30 people, `declared` crawls, and two by each disguise from its own network.
    From day 20 on, `raid` more crawls a day go through the shop."""
    lines = []
    for day in days:
        chance = random.Random(day)

        def visit(behave, client, agent, hour, pages=None):
            pages = pages or [f"/read/{n}" for n in chance.sample(range(9), chance.randint(1, 4))]
            lines.extend(behave(chance, pages, MONDAY + day * DAY + hour * HOUR, client, agent))

        for n in range(30):
            visit(browse, f"10.0.{chance.randrange(80)}.{n}", BROWSER, n % 23)
        for n in range(declared):
            visit(robot, f"10.1.{n}.1", "Googlebot/2.1", n % 23)
        for n, agent in enumerate(disguises):
            for hour in (3, 9):
                visit(robot, f"10.2.{n}.1", agent, hour)
        for n in range(raid if day >= 20 else 0):
            visit(crawl, f"10.3.0.{n}", DISGUISE, n % 23, [f"/shop/{page}" for page in "abcd"])
    return lines


def suspects(db, lines, **options):
    db.import_lines(lines)
    db.run("analyze", "--only", "classify", **options)
    return db.items("/v1/suspects")


@pytest.mark.threaded
@pytest.mark.parametrize("declared", [1, 70])
def test_a_disguised_robot_is_listed_however_many_declare_themselves(db, declared):
    [row] = suspects(db, site(declared))
    assert (row["network"], row["agent"], row["sessions"]) == ("10.2.0.0/24", DISGUISE, 2 * DAYS)
    assert row["probability"] > 0.9
    assert (row["first_seen"], row["last_seen"]) == ("2026-01-05", "2026-02-03")
    assert "loads no assets (100% of its sessions, 0% of people's)" in row["reasons"]


def test_nobody_is_listed_when_robots_behave_like_people(db):
    assert suspects(db, site(declared=60, robot=browse)) == []


def test_the_list_depends_on_neither_key_nor_order_nor_threads(new_db):
    lines = site(disguises=[DISGUISE, BROWSER], raid=9)
    rows = suspects(new_db(), lines, env={"CLEOPATRA_THREADS": "1"})
    assert rows[0]["network"] == "10.3.0.0/24" and len(rows) == 3
    assert rows == suspects(new_db(), sorted(lines, key=lambda line: line.split()[0]),
                            env={"CLEOPATRA_THREADS": "5"})


def test_a_row_tells_how_much_its_agent_would_catch(db):
    [row] = suspects(db, site(disguises=[BROWSER[:-3]]))
    totals = sum(day["sessions"] for day in db.items("/v1/days"))
    assert (row["network_sessions"], row["agent_sessions"]) == (2 * DAYS, totals)


def test_a_row_can_be_pasted_into_the_settings(db, tmp_path):
    odd = [DISGUISE, "Mozilla/5.0, Firefox/1", 'Mozilla/5.0 \\"Firefox\\", Gecko/2',
           "Mozilla/5.0 (Windows; Firefox/3", "'Mozilla/5.0 Firefox/4'",
           "Mozilla/5.0 Firefox/5 # Gecko", "Mozilla/5.0 Firefox/6\x01 Gecko"]
    rows = suspects(db, site(declared=40, disguises=odd))
    assert len(rows) == len(odd)
    config = tmp_path / "pasted.conf"

    def robot_sessions(*arguments, settings=None):
        db.run("import", *arguments, "-", settings=settings)
        return sum(day["bot_sessions"] for day in db.items("/v1/days")) - 40 * DAYS

    for row in rows:
        config.write_text(f"[bots]\nagents = {row['agent']}\n")
        assert robot_sessions("--config", config) == row["sessions"], row["agent"]
    for key, other in (("agent", "networks"), ("network", "agents")):
        listed = ", ".join(row[key] for row in rows)
        assert robot_sessions(settings={f"bots.{key}s": listed, f"bots.{other}": ""}) == (
            2 * DAYS * len(odd))
    db.run("analyze")
    assert db.items("/v1/suspects") == []


def shop(api, run=""):
    [cluster] = api.items(f"/v1/clusters?q=/shop/{run}")
    return cluster["bot_share"], cluster["automated"], "probably automated" in cluster["label"]


def test_a_cluster_of_robots_is_marked_once_there_is_a_model(db):
    db.import_lines(site(declared=9, raid=25, days=range(DAYS - 1)))
    db.run("analyze", "--only", "cluster")
    assert shop(db) == (None, False, False)
    assert "probably automated: 100% of its sessions" in db.run("analyze").stdout
    assert shop(db) == (1, True, True)

    trained = db.items("/v1/models")
    db.import_lines(site(declared=9, raid=25, days=[DAYS - 1]))
    db.run("analyze", "--only", "cluster")
    assert shop(db) == (1, True, True) and db.items("/v1/models") == trained
    assert db.items("/v1/suspects")[0]["last_seen"] == "2026-02-03"


def test_the_daemons_replayed_runs_and_their_events_are_marked(db, tmp_path):
    with db.serve(append(tmp_path / "access.log", site(declared=9, raid=25))) as daemon:
        born = wait_until(lambda: [event for event in daemon.items("/v1/drift?kind=born")
                                   if "/shop/" in event["title"]])[0]
        assert born["automated"] and "probably automated" in born["title"]
        assert born["day"] < "2026-02-03"
        assert shop(daemon, f"&run={born['run']}") == (1, True, True)
