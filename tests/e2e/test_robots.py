"""Which user agents declare a robot, and /v1/bots."""
import pytest

from harness import BROWSER, driver, log_line

CHROME = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/124.0.0.0"
AGENTS = {
    "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)": "search Googlebot",
    f"Mozilla/5.0 {CHROME}; compatible; GPTBot/1.2": "ai GPTBot",
    "Mozilla/5.0 (compatible; AhrefsBot/7.0)": "seo Ahrefs",
    "Mozilla/5.0 (compatible; Lantern/1.0; +https://lantern.example/about)": "tool Lantern",
    f"Mozilla/5.0 (X11; Linux x86_64) {CHROME} AcmeMonitor/2": "monitor AcmeMonitor",
    "NightFeedBot/3": "feed NightFeedBot",
    "curl/8.5.0": "tool curl",
    "Quux/0.3": "tool Quux",
    "-": "tool (no agent)",
    BROWSER: "-",
    f"Mozilla/5.0 (Linux; Android 9; CUBOT_X19) {CHROME} Mobile Safari/537.36": "-",
    f"Mozilla/5.0 (Linux; Android 14; wv) {CHROME} Mobile Safari/537.36 FastCheckout/4": "-",
    "Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1; Abbott)": "-",
    "Lynx/2.9.0 libwww-FM/2.14": "-",
    "Recipes/12 CFNetwork/1494.0.7 Darwin/23.4.0": "-",
}


def test_a_robot_gets_a_name_and_a_kind():
    assert dict(zip(AGENTS, driver("robots", stdin="\n".join(AGENTS)).splitlines())) == AGENTS


@pytest.mark.parametrize("name, least, most", [("crawlers", 0.95, 1), ("browsers", 0, 0.01)])
def test_public_lists_of_agents(shared, name, least, most):
    verdicts = driver("robots", stdin=(shared / "agents" / f"{name}.txt").read_bytes()).splitlines()
    assert least <= 1 - verdicts.count("-") / len(verdicts) <= most


def test_bots_are_summed_by_name_over_the_range(db):
    db.import_lines([
        log_line("/a", "2026-01-05 10:00", agent="curl/7"), log_line("/"),
        log_line("/a", "2026-01-07 10:00", agent="curl/8"),
        log_line("/a.css", "2026-01-07 10:01", agent="curl/8"),
        log_line("/robots.txt", client="192.0.2.1")])
    assert db.items("/v1/bots") == [
        {"name": "curl", "kind": "tool", "sessions": 2, "hits": 3, "page_views": 2, "bytes": 1536,
         "first_seen": "2026-01-05", "last_seen": "2026-01-07"},
        {"name": "(known by its requests)", "kind": "other", "sessions": 1, "hits": 1,
         "page_views": 0, "bytes": 512, "first_seen": "2026-01-05", "last_seen": "2026-01-05"}]
    assert [(row["name"], row["hits"]) for row in db.items("/v1/bots?from=2026-01-06")] == [
        ("curl", 2)]
