#!/usr/bin/python3
"""Prints the table of the CLEOPATRA paper's Figure 6 for a copy of the Calgary log."""
import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

# The log names no visitors, so each hit is a session.
HISTORY = {"timezone": "America/Edmonton", "session_gap": 0, "min_sessions": 1, "window": 365}
PAPER_SETTINGS = [(0.05, 30, 0.8), (0.10, 60, 0.8), (0.15, 60, 0.75), (0.20, 90, 0.75)]
QUALITY = ["h_avg", "h_min", "s_avg", "s_max"]
HEADINGS = ["ε", "k", "β", "H_avg", "H_min", "S_avg", "S_max", "clusters", "subtrees", "members",
            "median sessions", "share of sessions"]


class Site:
    def __init__(self, binary: Path, database: Path) -> None:
        self.binary = binary
        self.database = database

    def run(self, command: str, *arguments: str) -> str:
        line = [str(self.binary), command, "--db", str(self.database), *arguments]
        return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout

    def items(self, route: str) -> list[dict[str, Any]]:
        return list(json.loads(self.run("get", f"{route}?limit=100000"))["items"])


def assignments(section: str, values: dict[str, Any]) -> list[str]:
    return [f"--set={section}.{key}={value}" for key, value in values.items()]


def measure(site: Site, epsilon: float, smoothing: int, beta: float) -> list[object]:
    options = {"method": "paper", "epsilon": epsilon, "smoothing": smoothing, "beta": beta}
    site.run("analyze", "--only", "cluster", *assignments("cluster", options))
    run = site.items("/v1/runs")[0]
    sessions = [path["sessions"] for path in site.items("/v1/paths") if path["cluster"]]
    share = sum(sessions) / sum(day["sessions"] for day in site.items("/v1/days"))
    return [f"{epsilon:.2f}", smoothing, beta,
            *("-" if run[name] is None else f"{run[name]:.2f}" for name in QUALITY),
            run["clusters"], run["subtrees"], f"{run['members']} of {run['paths']}",
            statistics.median_low(sessions) if sessions else "-", f"{share:.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path, help="plain or compressed")
    parser.add_argument("--binary", type=Path, default=ROOT / "build" / "cleopatra")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        site = Site(arguments.binary.resolve(), Path(folder) / "calgary.db")
        site.run("import", *assignments("history", HISTORY), str(arguments.log))
        rows = [measure(site, *settings) for settings in PAPER_SETTINGS]
    for row in [HEADINGS, ["---"] * len(HEADINGS), *rows]:
        print("|", " | ".join(map(str, row)), "|")


if __name__ == "__main__":
    main()
