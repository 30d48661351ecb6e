"""A durable import of the default planted log, with sessions and supports."""
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from inputs import GENERATOR, planted_log
from measure import Contender, Row, memory_row, race, speed_rows

TIMES_FASTER = 2
MEGABYTES = 150


def cleopatra(binary: Path, log: Path, lines: int) -> Contender:
    def counted_every_line(folder: Path) -> bool:
        status = subprocess.check_output([binary, "get", "/v1/status"], cwd=folder)
        return bool(json.loads(status)["hits"] == lines)

    return Contender("cleopatra", [binary, "import", log], counted_every_line)


def analog(log: Path, lines: int, report: Path) -> Contender:
    """It looks for a relative file in folders of its own, so both paths are absolute."""
    return Contender(
        "Analog", ["analog", "-G", f"+CLOGFILE {log}", f"+COUTFILE {report}", "+CALLCHART OFF"],
        lambda _: f"{lines:,}" in report.read_text(errors="replace"))


def duckdb(log: Path) -> Contender:
    return Contender(
        "DuckDB", ["duckdb", "-csv", "-f", GENERATOR.with_name("sessions.sql")],
        lambda folder: bool(re.search(r"^[1-9]\d*,\d+$", (folder / "stdout").read_text(), re.M)),
        {"LOG": str(log)})


def rows(binary: Path, scratch: Path) -> list[Row]:
    log = planted_log()
    with log.open("rb") as content:
        lines = sum(1 for _ in content)
    contenders = [cleopatra(binary, log, lines), analog(log, lines, scratch / "analog.html")]
    if shutil.which("duckdb"):
        contenders.append(duckdb(log))
    else:
        print("DuckDB is left out: there is no duckdb on PATH.", file=sys.stderr)

    ours, *peers = race(contenders, scratch)
    return [*speed_rows(f"import of {lines:,} lines", ours, peers, TIMES_FASTER),
            memory_row("import", ours, peers, MEGABYTES)]
