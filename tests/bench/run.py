"""Measure cleopatra beside its peers. Exits 1 when a target is missed.

Each file in jobs/ is one job. It defines `rows(binary, scratch)`, which measures and gives Rows.
"""
import argparse
import importlib
import os
import sys
from pathlib import Path

from measure import ROUNDS, Row

JOBS = sorted(path.stem for path in Path(__file__).with_name("jobs").glob("*.py"))


def print_table(rows: list[Row]) -> None:
    table = [["job", "ours", "peer", "ratio", "target", ""]] + [
        [row.job, row.ours, row.peer, row.ratio, row.target, "met" if row.met else "MISSED"]
        for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*table)]
    for cells in table:
        print("  ".join(map(str.ljust, cells, widths)).rstrip())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("jobs", nargs="*", help=f"of {', '.join(JOBS)}; by default all")
    arguments = parser.parse_args()
    if unknown := set(arguments.jobs) - set(JOBS):
        parser.error(f"there is no job called {min(unknown)}; the jobs are {', '.join(JOBS)}")

    # Beside the binary and not in /tmp, where a sync may cost nothing.
    binary = arguments.binary.resolve()
    scratch = binary.with_name("bench")
    scratch.mkdir(exist_ok=True)

    print(f"Times are medians of {ROUNDS} interleaved runs on {len(os.sched_getaffinity(0))} cores",
          flush=True)
    rows = [row for job in arguments.jobs or JOBS
            for row in importlib.import_module(f"jobs.{job}").rows(binary, scratch)]
    print_table(rows)
    sys.exit(0 if all(row.met for row in rows) else 1)


if __name__ == "__main__":
    main()
