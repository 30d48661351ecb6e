#!/usr/bin/env python3
"""Write a year's access log of a site with over 50,000 paths, fast enough to pipe.

A section is a chain of pages, which a session follows from the first for a while. Some sections
share the demand curve of a group: a few launches, seasons, steps and weekly habits laid together.
The page /g007/s01234/p0 is in group 7, and /g000/ holds the steady sections.

    large_site.py --groups 300 | cleopatra import - --set history.window=365
"""
import argparse
import datetime as dt
import sys

import numpy as np

START = dt.date(2025, 1, 6)  # a Monday
PATHS = 55000
GROUPED_SHARE = 0.4
GOES_ON = 0.5
LINE = ('10.1{a}.1{b}.1{c} - - [{day}:{hour}:{minute}:{second} +0000] '
        '"GET /g{group}/s{section}/p{page} HTTP/1.1" 200 900 "-" '
        '"Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"\n')
DIGITS = {"a": 2, "b": 2, "c": 2, "hour": 2, "minute": 2, "second": 2, "group": 3, "section": 5,
          "page": 1}


def group_curve(days: int, rng: np.random.Generator) -> np.ndarray:
    day, curve = np.arange(days), np.full(days, 0.2)
    for kind in rng.integers(4, size=3):
        since, length = day - rng.integers(days), rng.uniform(3, 20)
        curve += [8 * (since >= 0) * np.exp(-abs(since) / length),
                  4 * np.exp(-(since / length) ** 2),
                  0.7 * (since * rng.choice([-1, 1]) >= 0),
                  1.5 * (since % 7 == 0)][kind]
    return curve / curve.mean()


def lines(date: dt.date, fields: dict[str, np.ndarray]) -> bytes:
    """Every line has the same length, so the digits are written a column at a time."""
    marks = {name: chr(ord("\x10") + n) for n, name in enumerate(DIGITS)}
    template = LINE.format(day=f"{date:%d/%b/%Y}",
                           **{name: marks[name] * width for name, width in DIGITS.items()})
    text = np.tile(np.frombuffer(template.encode(), np.uint8), (len(fields["page"]), 1))
    for name, width in DIGITS.items():
        for place in range(width):
            text[:, template.rindex(marks[name]) - place] = fields[name] // 10**place % 10 + 48
    return text.tobytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--sessions", type=int, default=20000, help="on an ordinary weekday")
    parser.add_argument("--groups", type=int, default=20, help="0 to 999")
    parser.add_argument("--depth", type=int, default=3, help="the pages of a section, 1 to 9")
    parser.add_argument("--spread", type=float, default=1, help="of the sections' log demand")
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)

    count = PATHS // (2 * args.depth - 1)
    curves = np.array([np.ones(args.days)] +
                      [group_curve(args.days, rng) for _ in range(args.groups)])
    groups = np.ceil(rng.random(count) * args.groups).astype(int)
    groups *= rng.random(count) < GROUPED_SHARE
    demand = rng.lognormal(0, args.spread, count)
    demand *= args.sessions / demand.sum()
    for day in range(args.days):
        site = (0.65 if day % 7 >= 5 else 1) * rng.lognormal(0, 0.08)
        visits = rng.poisson(site * demand * curves[groups, day] * rng.lognormal(0, 0.1, count))
        sections = rng.permutation(np.repeat(np.arange(count, dtype=np.int32), visits))
        lengths = np.minimum(rng.geometric(1 - GOES_ON, len(sections)), args.depth)
        session = np.repeat(np.arange(len(sections), dtype=np.int32), lengths)
        page = np.arange(len(session)) - (lengths.cumsum() - lengths)[session]
        time = (session * (86000 / len(sections)) + page).astype(np.int32)
        sys.stdout.buffer.write(lines(START + dt.timedelta(day), {
            "a": session // 10000, "b": session // 100, "c": session, "hour": time // 3600,
            "minute": time // 60 % 60, "second": time % 60, "group": groups[sections[session]],
            "section": sections[session], "page": page}))


if __name__ == "__main__":
    main()
