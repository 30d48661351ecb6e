"""The dashboard in Chromium: on the demo's site, on an empty database, and on a log of markup."""
import contextlib
import csv
import datetime as dt
import io
import json
import shlex
import time

import pytest
from selenium.webdriver import Keys

import demo
import sample_site
from browser import DESKTOP, PHONE, VIEWS, chromium
from harness import append, execute, log_line, wait_until

END = dt.datetime(2026, 3, 5, 23, 59, 59)
LAUNCH_DAY = str(END.date() - dt.timedelta(sample_site.LAUNCH_AGE))
LAUNCH = "/v3/*, /upgrade/*"
MARKUP = "<img>'&amp;<b>"
TOKEN = "a-token-for-reading-only"


def panel(name):
    return f"section.panel[data-name={name}]"


def rows(browser, name):
    """The cells of a panel's tables."""
    return [[" ".join(cell.split()) for cell in row.split("\t")]
            for row in browser.texts(f"{panel(name)} tbody tr")]


def named(daemon, url, **wanted):
    return next(row for row in daemon.items(url) if wanted.items() <= row.items())


@contextlib.contextmanager
def served(database, lines):
    """With the demo's settings, and once its job has ended."""
    config = database.path.with_name("demo.conf")
    config.write_text(demo.SETTINGS)
    settings = {"classify.max_sessions": 600}
    database.run("import", "--config", config, "-", stdin=lines)
    with database.serve("--config", config, settings=settings) as daemon:
        daemon.wait_status(lambda status: status["last_run"] and not status["job_running"])
        yield daemon


@pytest.fixture(scope="module")
def sample_log():
    return "".join(sample_site.log_lines(END, 400))


@pytest.fixture(scope="module")
def site(new_db, sample_log):
    with served(new_db(), sample_log) as daemon:
        yield daemon


@pytest.fixture(scope="module")
def marked_up(new_db, sample_log):
    """The same site, with markup in pages, errors, referrers and agents."""
    for name in "/v3", "/docs", "/static/calculator", "Chrome", "news.example", "org/pricing":
        sample_log = sample_log.replace(name, name + MARKUP)
    with served(new_db(), sample_log) as daemon:
        yield daemon


@pytest.fixture(scope="module")
def empty(new_db):
    with new_db().serve() as daemon:
        daemon.wait_caught_up()
        yield daemon


@pytest.fixture(scope="module")
def one_browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def browser(one_browser):
    """Each test ends with no console error that it has not taken itself."""
    one_browser.resize(DESKTOP)
    yield one_browser
    one_browser.leave()
    assert one_browser.console_errors() == []


def check_page(browser):
    assert browser.texts("[role=alert]") == []
    assert not {"undefined", "NaN", "NaN%", "null", "Invalid", "[object"} & set(
        browser.text("main").split())
    assert browser.foreign_requests() == []
    assert browser.script("return document.querySelectorAll('main img, main b').length") == 0
    browser.resize(PHONE)
    # Charts follow the window's width some frames later.
    wait_until(lambda: browser.sideways_scroll() == 0, 20)
    browser.resize(DESKTOP)


def test_the_overview_tells_what_changed_and_what_is_broken(browser, site):
    browser.open(site, "#/")
    week = site.items("/v1/days")[-7:]
    assert browser.texts(f"{panel('traffic')} .tile strong")[0] == (
        f"{sum(day['sessions'] for day in week) / 7:,.0f}")
    assert browser.texts(f"{panel('movers')} a")[:2] == ["/v3/*", "/upgrade/*"]
    assert "news.example" in rows(browser, "movers")[0][0]
    assert f"New cluster: {LAUNCH}" in browser.text(panel("drift"))
    missing = named(site, "/v1/errors", page=sample_site.MISSING_SCRIPT)
    address, status, sessions = rows(browser, "errors")[0]
    assert sample_site.MISSING_SCRIPT in address and "/pricing/" in address
    assert (status, sessions) == ("404", str(missing["sessions"]))
    assert f"{site.get('/v1/status')['hits']:,}" in browser.text(panel("ingest"))
    check_page(browser)


def test_each_cluster_has_a_card_with_its_shape_and_curve(browser, site):
    browser.open(site, "#/clusters")
    clusters, cards = site.items("/v1/clusters"), browser.texts(".cluster-card")
    assert len(cards) == len(clusters) == len(browser.texts(".cluster-card svg")) >= 5
    for cluster, card in zip(clusters, cards):
        assert cluster["label"] in card and cluster["shape"].lower() in card.lower()
        assert f"{cluster['size']} paths · {cluster['sessions']:,} sessions" in card
    assert f"a launch on {LAUNCH_DAY}" in browser.find(".cluster-card", LAUNCH).text
    check_page(browser)


def test_the_timeline_marks_each_event_and_goes_back_to_an_earlier_day(browser, site):
    browser.open(site, "#/drift")
    assert {row["label"] for row in site.items("/v1/clusters")} <= set(
        browser.texts(".lane-names a"))
    assert len(browser.texts("a.marker")) == len(site.items("/v1/drift"))
    browser.find(f"a.marker[data-kind=born][aria-label^='{LAUNCH_DAY}']", LAUNCH)
    assert LAUNCH in browser.texts(".cluster-card h3")
    check_page(browser)

    browser.find("#chosen-day").send_keys(Keys.HOME)
    browser.settle()
    oldest = site.items("/v1/runs")[-1]
    assert oldest["day"] < LAUNCH_DAY and f"As of {oldest['day']}" in browser.text(".run-summary")
    assert browser.texts(".cluster-card h3") == [
        row["label"] for row in site.items(f"/v1/clusters?run={oldest['id']}")]


def follow_the_launch(browser, daemon, section):
    """From its event to its cluster, and on to the path of the section's index."""
    browser.open(daemon, "#/drift")
    browser.click(f"{panel('events')} a", section)
    cluster = daemon.items("/v1/clusters?q=/v3")[0]
    assert browser.address() == f"#/clusters/{cluster['id']}"
    assert cluster["label"] in browser.text("h1")
    assert "news.example" in browser.text(panel("causes"))
    assert section in browser.text(panel("subtrees"))
    check_page(browser)

    path = named(daemon, "/v1/paths?q=/v3", pages=[f"{section}/"])
    browser.click(f"{panel('members')} a[href*='{path['id']}']")
    assert browser.address() == f"#/paths/{path['id']}"
    assert path["path"] in browser.text("h1")
    assert f"{section}/download" in browser.text(panel("transitions"))
    check_page(browser)


def test_an_event_leads_to_its_cluster_and_on_to_a_path(browser, site):
    follow_the_launch(browser, site, "/v3")


def test_the_tree_opens_and_is_searched(browser, site):
    browser.open(site, "#/paths")
    busiest = site.items("/v1/paths?parent=")[0]
    assert f"{busiest['sessions']:,}" in browser.texts("li .path-row")[0]
    shown = len(browser.texts("li .path-row"))
    browser.click(".path-toggle")
    child = site.items(f"/v1/paths?parent={busiest['id']}")[0]
    wait_until(lambda: len(browser.texts("li .path-row")) > shown)
    assert child["pages"][-1] in browser.texts("li .path-row")[1]
    check_page(browser)

    browser.find("[name=q]").send_keys("/shop/cart", Keys.ENTER)
    browser.settle()
    found = browser.texts("li .path-row")
    assert len(found) == len(site.items("/v1/paths?q=/shop/cart")) > 0
    assert all("/shop/cart" in row for row in found)


def test_a_funnel_is_built_step_by_step(browser, site):
    browser.open(site, "#/paths")
    for page in "/docs/", "/docs/install":
        browser.find("[name=step]").send_keys(page, Keys.ENTER)
        browser.settle()
    steps = site.items("/v1/funnel?page=/docs/&page=/docs/install")
    shown = browser.texts("ol.funnel > li")
    assert len(shown) == 2 and steps[0]["sessions"] > steps[1]["sessions"] > 0
    for step, text in zip(steps, shown):
        assert step["page"] in text and f"{step['sessions']:,}" in text
    check_page(browser)


def test_the_models_stand_beside_their_floor_with_robots_and_suspects(browser, site):
    browser.open(site, "#/models")
    models = site.items("/v1/models/bot")
    assert sorted(row[1] for row in rows(browser, "comparison")) == sorted(
        f"{row['accuracy']:.1%}" for row in models)
    assert "floor" in browser.find(f"{panel('comparison')} tr", "majority").text
    served = next(row for row in models if row["served"])
    assert browser.texts(".confusion strong")[:4] == [
        f"{cell:,}" for cells in served["confusion"] for cell in cells]
    curves = browser.script("return Chart.getChart(arguments[0]).data.datasets",
                            browser.find(f"{panel('roc')} canvas"))
    assert [[point["x"], point["y"]] for point in curves[0]["data"]] == (
        served["per_class"][0]["roc"])
    assert "198.51.100.0/24" in browser.text(panel("suspects"))
    assert "googlebot" in browser.text(panel("bots")).lower()
    check_page(browser)


def test_the_date_range_is_in_the_address_and_follows_to_other_views(browser, site):
    browser.open(site, "#/")
    browser.click("#range button", "30 days")
    wait_until(lambda: browser.address() == "#/?from=2026-02-04&to=2026-03-05")
    browser.find("#range [name=to]").send_keys(Keys.ARROW_DOWN)  # the month comes first
    wait_until(lambda: browser.address() == "#/?from=2026-02-04&to=2026-02-05")
    browser.settle()
    referrers = site.items("/v1/referrers?from=2026-02-04&to=2026-02-05")
    assert [row[:2] for row in rows(browser, "referrers")] == [
        [row["referrer"], f"{row['sessions']:,}"] for row in referrers]
    assert "news.example" not in browser.text("main")
    browser.click("#views a", "Drift")
    assert browser.address() == "#/drift?from=2026-02-04&to=2026-02-05"


@pytest.mark.parametrize("keys, query", [
    (["12252025", Keys.ENTER], "?from=2025-12-25"),
    (["1", Keys.TAB, "15", Keys.TAB * 2], "?from=2026-01-15"),
    (["0101202", Keys.ENTER, "5", Keys.ENTER], "?from=2025-01-01"),
    ([Keys.BACKSPACE, Keys.TAB, Keys.BACKSPACE, Keys.TAB, Keys.BACKSPACE, Keys.ENTER], ""),
], ids=["enter", "leaving the field", "half a year", "erased"])
def test_a_typed_date_applies_only_once_it_is_finished(browser, site, keys, query):
    browser.open(site, "#/?from=2026-02-04")
    browser.script("window.visited = [];"
                   "addEventListener('hashchange', (event) => visited.push(event.newURL))")
    browser.find("#range [name=from]").send_keys(*keys)
    browser.settle()
    assert browser.script("return visited") == [f"{browser.origin}#/{query}"]


def test_a_panel_downloads_as_csv_and_copies_as_curl(browser, site, tmp_path):
    browser.open(site, f"#/?from={LAUNCH_DAY}")
    browser.driver.execute_cdp_cmd("Browser.setDownloadBehavior",
                                   {"behavior": "allow", "downloadPath": str(tmp_path)})
    browser.click(f"{panel('errors')} button", "CSV")
    saved = tmp_path / "errors.csv"
    text = wait_until(lambda: saved.exists() and saved.read_text())
    errors = site.items(f"/v1/errors?from={LAUNCH_DAY}")
    assert len(errors) > len(rows(browser, "errors"))
    assert [(row["page"], int(row["hits"])) for row in csv.DictReader(io.StringIO(text))] == [
        (row["page"], row["hits"]) for row in errors]

    browser.click(f"{panel('referrers')} button", "curl")
    command = shlex.split(browser.text(f"{panel('referrers')} .curl"))
    assert command[0] == "curl" and command[-1].startswith(browser.origin)
    answer = json.loads(execute(command, env={"no_proxy": "*"}).stdout)
    assert answer["items"] == site.items(f"/v1/referrers?from={LAUNCH_DAY}")


def tab_to(browser, text):
    for _ in range(80):
        browser.press(Keys.TAB)
        if text in browser.script("return document.activeElement.closest('a')?.innerText ?? ''"):
            return
    pytest.fail(f"the Tab key never reached a link with {text!r}")


def test_the_keyboard_leads_to_a_view_and_on_to_a_cluster(browser, site):
    browser.open(site, "#/")
    for text in "Clusters", LAUNCH:
        tab_to(browser, text)
        browser.press(Keys.ENTER)
        wait_until(lambda: text in browser.text("h1"))
        browser.settle()
    assert browser.address() == f"#/clusters/{named(site, '/v1/clusters', label=LAUNCH)['id']}"


def test_it_asks_for_the_token_until_it_is_right(browser, db, tmp_path):
    (tmp_path / "token").write_text(TOKEN)
    db.import_lines(sample_site.log_lines(END, 5))
    hits = f"{db.get('/v1/status')['hits']:,}"
    with db.serve(settings={"api.read_token_file": tmp_path / "token"}) as daemon:
        browser.load(daemon, "#/")
        browser.find("#token input").send_keys("wrong", Keys.ENTER)
        browser.find("#token", "refused")
        assert hits not in browser.text()
        browser.find("#token input").send_keys(TOKEN, Keys.ENTER)
        browser.settle()
        assert hits in browser.text(panel("ingest"))
        browser.click(f"{panel('ingest')} button", "curl")
        command = browser.text(f"{panel('ingest')} .curl")
        assert "Authorization: Bearer" in command and TOKEN not in command
        browser.leave()
    assert [error for error in browser.console_errors() if "401" not in error] == []


def test_a_panel_names_the_cause_of_an_error(browser, site):
    browser.open(site, "#/?from=2026-03-02&to=2026-03-01")
    assert "'from' is later than 'to'" in browser.text(f"{panel('errors')} [role=alert]")
    assert all("400" in error for error in browser.console_errors())

    browser.open(site, "#/")
    with browser.offline():
        browser.run_timers()
        browser.find(f"{panel('movers')} [role=alert]", "does not answer")
    browser.click(f"{panel('movers')} button", "Try again")
    browser.find(f"{panel('movers')} a", "/v3/*")
    browser.leave()
    assert all("DISCONNECTED" in error for error in browser.console_errors())


def test_the_first_hits_show_without_a_reload(browser, db, tmp_path):
    log = append(tmp_path / "access.log", "")
    with db.serve(log) as daemon:
        browser.open(daemon, "#/")
        assert "No hits yet" in browser.text(panel("traffic"))
        append(log, [log_line(client=f"203.0.113.{n}", when=time.time()) for n in range(3)])
        daemon.wait_hits(3)
        browser.run_timers()
        browser.find(f"{panel('referrers')} td", "3")
        assert rows(browser, "referrers") == [["(direct)", "3", "100%"]]
        browser.leave()


@pytest.mark.parametrize("view", VIEWS)
def test_an_empty_database_gets_a_sentence_in_each_view(browser, empty, view):
    browser.open(empty, VIEWS[view])
    assert browser.text("h1").lower() == view
    assert browser.text(".panel .state") and "Loading" not in browser.text("main")
    check_page(browser)


@pytest.mark.parametrize("view", VIEWS)
def test_markup_from_a_log_shows_as_text(browser, marked_up, view):
    browser.open(marked_up, VIEWS[view])
    assert MARKUP in browser.text("main")
    check_page(browser)


def test_a_page_with_markup_is_reached_by_its_links(browser, marked_up):
    follow_the_launch(browser, marked_up, "/v3" + MARKUP)
