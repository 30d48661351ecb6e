"""The demo's site: a software firm's two months, with something to find in each view."""
import datetime as dt
import math
import random
from collections.abc import Callable, Iterator

from planted_site import BROWSERS, Hit, Section, crawler_hits, human_hits

DAYS = 60
LAUNCH_AGE = 6  # days before the last
OUTAGE_AGE = 2
NEWS_SITE = "https://news.example/"
MISSING_SCRIPT = "/static/calculator.js"
DISGUISED = ["198.51.100.23", "203.0.113.61", "203.0.113.62"]

# Each section's sessions among 1000, its story, and its pages below the index.
SECTIONS = {
    "v3": (35, "launch", "whats-new download benchmarks changelog demo faq"),
    "upgrade": (18, "launch", "checklist breaking-changes plugins rollback settings tools"),
    "shop": (80, "outage", "plans cart checkout gift-cards payment thanks"),
    "api": (35, "growing", "quickstart reference tokens webhooks limits errors"),
    "sdk": (20, "growing", "python javascript go rust java examples"),
    "v1": (30, "retired", "manual download install options faq release-notes"),
    "conference": (25, "season", "schedule tickets speakers venue hotels workshops"),
    "gallery": (25, "weekend", "featured newest posters maps games submit"),
    "projects": (18, "weekend", "weather-station home-lab photo-frame robot radio garden"),
    "docs": (120, "steady", "install tutorial settings backup security troubleshooting"),
    "blog": (90, "steady", "archive engineering roadmap faster-builds year-in-review design"),
    "pricing": (70, "steady", "teams enterprise compare education discounts faq"),
    "features": (60, "steady", "editor search sharing history offline themes"),
    "support": (55, "steady", "contact known-issues billing accounts refunds tickets"),
    "forum": (55, "steady", "latest questions ideas announcements rules top"),
    "guides": (50, "steady", "basics workflows shortcuts importing printing scripting"),
    "plugins": (45, "steady", "popular new calendar charts spelling writing-your-own"),
    "account": (45, "steady", "login profile invoices password team devices"),
    "customers": (35, "steady", "stories schools studios newsrooms labs reviews"),
    "about": (30, "steady", "team history press contact partners brand"),
    "jobs": (25, "steady", "openings benefits engineer designer writer apply"),
    "legal": (20, "steady", "privacy terms cookies licenses imprint accessibility"),
}

# Demand by a day's age and date.
STORIES: dict[str, Callable[[int, dt.date], float]] = {
    "steady": lambda age, date: 1,
    "launch": lambda age, date: 0.3 + (age <= LAUNCH_AGE) * 8 * math.exp((age - LAUNCH_AGE) / 5),
    "outage": lambda age, date: 0.4 if age <= OUTAGE_AGE else 1,
    "growing": lambda age, date: 2.2 - 2 * age / DAYS,
    "retired": lambda age, date: 2.2 if age > 38 else 0.2,
    "season": lambda age, date: 0.4 + 4 * math.exp(-(((age - 25) / 4) ** 2)),
    "weekend": lambda age, date: 2.8 if date.weekday() >= 5 else 0.5,
}
HOUR_SHIFTS = {"weekend": 7, "growing": -5, "launch": 5}

Answer = tuple[Hit, int]  # with its status


def make_section(name: str) -> Section:
    index = f"/{name}/"
    pages = [index + page for page in SECTIONS[name][2].split()]
    links = {page: [] for page in pages} | {index: pages[:3], pages[0]: pages[3:5],
                                            pages[1]: pages[5:]}
    shift = HOUR_SHIFTS.get(SECTIONS[name][1], 1)
    return {"pages": [index, *pages], "links": links, "shift": shift}


def visit(name: str, age: int, rng: random.Random) -> Iterator[Answer]:
    story = SECTIONS[name][1]
    hits = list(human_hits(make_section(name), rng))
    if story == "launch" and age <= LAUNCH_AGE and rng.random() < 0.8:
        second, address, page, _, agent = hits[0]
        hits[0] = second, address, page, NEWS_SITE, agent
    for hit in hits:
        second, address, page, _, agent = hit
        if story == "outage" and age <= OUTAGE_AGE and page.startswith(f"/{name}/"):
            yield hit, 503
            return
        yield hit, 200
        if page == "/pricing/" and age <= LAUNCH_AGE:
            yield (second, address, MISSING_SCRIPT, f"https://www.example.org{page}", agent), 404


def robots(crawls: int, rng: random.Random) -> Iterator[Answer]:
    pages = [page for name in SECTIONS for page in make_section(name)["pages"]]
    for _ in range(crawls):
        skipped = rng.randrange(2)  # the first hit is for robots.txt, which not every crawl reads
        yield from ((hit, 200) for hit in list(crawler_hits(pages, rng))[skipped:])
    address = rng.choice(DISGUISED)
    for second, _, page, referrer, _ in list(crawler_hits(pages, rng))[1:]:
        yield (second, address, page, referrer, BROWSERS[DISGUISED.index(address)]), 200


def day_answers(age: int, date: dt.date, sessions: int, rng: random.Random) -> list[Answer]:
    answers = list(robots(3 + sessions // 100, rng))
    busy = sessions / 1000 * (0.65 if date.weekday() >= 5 else 1) * rng.lognormvariate(0, 0.05)
    for name, (weight, story, _) in SECTIONS.items():
        mean = busy * weight * STORIES[story](age, date)
        for _ in range(round(rng.gauss(mean, math.sqrt(mean)))):
            answers += visit(name, age, rng)
    return sorted(answers, key=lambda answer: answer[0][0])


def log_lines(end: dt.datetime, sessions: int) -> Iterator[str]:
    """The log up to `end`, in UTC, with about `sessions` on an ordinary weekday."""
    rng = random.Random(1)
    for age in reversed(range(DAYS)):
        date = end.date() - dt.timedelta(age)
        day = date.strftime("%d/%b/%Y")
        last_second = 86399 if age else end.hour * 3600 + end.minute * 60 + end.second
        for hit, status in day_answers(age, date, sessions, rng):
            second, address, page, referrer, agent = hit
            if second <= last_second:
                clock = f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"
                yield (f'{address} - - [{day}:{clock} +0000] "GET {page} HTTP/1.1" {status} '
                       f'{900 + 37 * len(page)} "{referrer}" "{agent}"\n')
