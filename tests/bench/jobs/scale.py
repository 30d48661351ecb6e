"""Imports of ten times the planted log, and of one huge day. Their logs take 10 GB."""
from pathlib import Path

from derived import PLANTED_DAYS, planted_busier, planted_in_one_day, planted_stretch
from importing import importing
from inputs import planted_log
from measure import Row, memory_row, race, run_once

ROUNDS = 5
TIMES = 10
TIMES_AS_LONG = 12
MEGABYTES = 256
DAY_TIMES = 16  # which makes it more than 20 million hits
DAY_MEGABYTES = 512


def rows(binary: Path, scratch: Path) -> list[Row]:
    more_days = planted_stretch((1 - TIMES) * PLANTED_DAYS, PLANTED_DAYS)
    once, *larger = race([
        importing(binary, planted_log(), "the planted log"),
        importing(binary, more_days, f"import of {TIMES} times the days"),
        importing(binary, planted_busier(TIMES), f"import of days {TIMES} times as busy"),
    ], scratch, ROUNDS)
    found = []
    for ours in larger:
        times = ours.seconds / once.seconds
        found += [Row(ours.name, f"{ours.seconds:.3f} s", f"{once.name} {once.seconds:.3f} s",
                      f"{times:.1f}x as long", f"{TIMES_AS_LONG}x or less", times <= TIMES_AS_LONG),
                  memory_row(ours.name, ours, [once], MEGABYTES)]
    day = run_once(importing(binary, planted_in_one_day(DAY_TIMES)), scratch)
    return [*found, memory_row(f"import of a day of 20M hits ({day.seconds:.0f} s)", day, [],
                               DAY_MEGABYTES)]
