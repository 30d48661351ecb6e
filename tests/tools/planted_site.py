#!/usr/bin/env python3
"""Write a synthetic access log whose true clusters are known.

The site has sections of linked pages. Most sections draw steady demand. The others come in groups
that share one demand curve (a launch, a ramp, a weekend habit, a W and its mirror M ...) at
different scales and up to a day apart. No session visits two sections, so the only thing that ties
a group's sections together is how they change over time.

    planted_site.py --seed 1 --truth truth.json > site.log
    planted_site.py --seed 1 --groups 0 > steady.log      # nothing to find
"""
import argparse
import datetime as dt
import itertools
import json
import math
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any

Curve = Callable[[int], float]
Section = dict[str, Any]
Hit = tuple[int, str, str, str, str]  # second of the day, address, path, referrer, agent

BROWSERS = [
    f"Mozilla/5.0 ({system}) AppleWebKit/537.36 (KHTML, like Gecko) "
    f"Chrome/{version}.0.0.0 Safari/537.36"
    for system in ("Windows NT 10.0; Win64; x64", "Macintosh; Intel Mac OS X 10_15_7",
                   "X11; Linux x86_64")
    for version in range(120, 132)
] + [
    f"Mozilla/5.0 (X11; Linux x86_64; rv:{v}.0) Gecko/20100101 Firefox/{v}.0"
    for v in range(120, 132)
]
CRAWLERS = [
    "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
    "Mozilla/5.0 (compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)",
    "Mozilla/5.0 (compatible; AhrefsBot/7.0; +http://ahrefs.com/robot/)",
]
SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
ASSETS = ["/static/site.css", "/static/app.js", "/static/logo.svg", "/static/font.woff2"]
HOURS = [2, 1, 1, 1, 1, 2, 3, 5, 7, 8, 8, 8, 8, 9, 9, 9, 8, 8, 7, 7, 6, 5, 4, 3]


def curves(days: int, start: dt.date, rng: random.Random) -> dict[str, Curve]:
    """Demand multipliers by day, one function for each kind of event."""
    def at(fraction: float) -> int:
        return round(days * (fraction + rng.uniform(-0.03, 0.03)))

    def launch(day0: int) -> Curve:
        return lambda d: 0.3 + (9 * math.exp((day0 - d) / 4) if d >= day0 else 0)

    def season(middle: int) -> Curve:
        return lambda d: 0.4 + 3.5 * math.exp(-(((d - middle) / (days * 0.07)) ** 2))

    def outage(day0: int) -> Curve:
        return lambda d: 0.05 if day0 <= d < day0 + days * 0.12 else 1.4

    retired = at(0.35)
    return {
        "w": lambda d: 1.2 + 0.9 * math.cos(4 * math.pi * d / days),
        "m": lambda d: 1.2 - 0.9 * math.cos(4 * math.pi * d / days),
        "early-launch": launch(at(0.15)),
        "late-launch": launch(at(0.85)),
        "growing": lambda d: 0.2 + 2 * max(d, 0) / days,
        "retired": lambda d: 2.2 if d < retired else 0.2,
        "season": season(at(0.5)),
        "weekend": lambda d: 2.8 if (start + dt.timedelta(d)).weekday() >= 5 else 0.5,
        "outage": outage(at(0.62)),
    }


def make_section(name: str, rng: random.Random) -> Section:
    pages, links = [f"/{name}/"], {f"/{name}/": []}
    while len(pages) < 7:
        page = f"/{name}/{''.join(rng.sample(SYLLABLES, 3))}"
        links[rng.choice(pages[:3])].append(page)
        links[page] = []
        pages.append(page)
    return {"name": name, "pages": pages, "links": links, "weight": rng.lognormvariate(0, 0.6)}


def browse(section: Section, rng: random.Random) -> list[str]:
    """One visit: forward along links, sometimes back."""
    trail = [section["pages"][0] if rng.random() < 0.7 else rng.choice(section["pages"])]
    visit = (["/"] if rng.random() < 0.25 else []) + trail
    while rng.random() < 0.72:
        onward = section["links"][trail[-1]]
        if onward and (len(trail) == 1 or rng.random() < 0.8):
            trail.append(rng.choice(onward))
        elif len(trail) > 1:
            trail.pop()
        else:
            break
        visit.append(trail[-1])
    return visit


def human_hits(section: Section, rng: random.Random) -> Iterator[Hit]:
    address = f"10.{rng.randrange(200)}.{rng.randrange(256)}.{rng.randrange(1, 255)}"
    agent, referrer = rng.choice(BROWSERS), rng.choice(["-", "https://search.example/"])
    hours = HOURS[-section["shift"]:] + HOURS[:-section["shift"]]
    second = rng.choices(range(24), hours)[0] * 3600 + rng.randrange(3600)
    for n, page in enumerate(browse(section, rng)):
        yield second, address, page, referrer, agent
        referrer = "https://www.example.org" + page
        for asset in ASSETS if n == 0 and rng.random() < 0.8 else ():
            yield second + rng.randrange(2), address, asset, referrer, agent
        second += 2 + min(int(rng.expovariate(1 / 40)), 900)


def crawler_hits(pages: list[str], rng: random.Random) -> Iterator[Hit]:
    address, agent = f"192.0.2.{rng.randrange(1, 255)}", rng.choice(CRAWLERS)
    second = rng.randrange(80000)
    for page in ["/robots.txt"] + rng.sample(pages, rng.randrange(5, 40)):
        yield second, address, page, "-", agent
        second += rng.randrange(2, 6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--days", type=int, default=90)
    parser.add_argument("--sessions", type=int, default=2000, help="on an ordinary weekday")
    parser.add_argument("--sections", type=int, default=80)
    parser.add_argument("--groups", type=int, default=9, help="0 to 9, of three sections each")
    parser.add_argument("--start", type=dt.date.fromisoformat, default=dt.date(2026, 1, 5))
    parser.add_argument("--truth", help="write the true groups here, as JSON")
    args = parser.parse_args()
    rng = random.Random(args.seed)

    names = rng.sample([a + b for a, b in itertools.product(SYLLABLES, repeat=2)], args.sections)
    sections = [make_section(name, rng) for name in names]
    events = list(curves(args.days, args.start, rng).items())[: args.groups]
    for n, section in enumerate(sections):
        group, curve = events[n // 3] if n // 3 < len(events) else (None, lambda d: 1.0)
        lag = 0 if group == "weekend" else rng.choice([0, 0, 1])
        section.update(group=group, curve=curve, lag=lag, shift=rng.choice([-5, -1, 1, 4]))
    if args.truth:
        with open(args.truth, "w") as out:
            json.dump({s["name"]: s["group"] for s in sections}, out, indent=1)

    pages = [page for section in sections for page in section["pages"]]
    unit = args.sessions / sum(section["weight"] for section in sections)
    for day in range(args.days):
        date = args.start + dt.timedelta(day)
        weekday = 0.65 if date.weekday() >= 5 else 1
        site = weekday * rng.lognormvariate(0, 0.08) * (1 + day / args.days / 3)
        hits = []
        for section in sections:
            mean = unit * site * section["weight"] * section["curve"](day - section["lag"])
            arrival = rng.expovariate(1)
            limit = mean * rng.lognormvariate(0, 0.1)
            while arrival < limit:
                hits.extend(human_hits(section, rng))
                arrival += rng.expovariate(1)
        for _ in range(max(1, args.sessions // 100)):
            hits.extend(crawler_hits(pages, rng))
        hits.sort(key=lambda hit: hit[0])
        stamp = date.strftime("%d/%b/%Y")
        sys.stdout.writelines(
            f'{address} - - [{stamp}:{s // 3600:02}:{s // 60 % 60:02}:{s % 60:02} +0000] '
            f'"GET {path} HTTP/1.1" 200 {900 + 37 * len(path)} "{referrer}" "{agent}"\n'
            for s, address, path, referrer, agent in hits
            if s < 86400
        )


if __name__ == "__main__":
    main()
