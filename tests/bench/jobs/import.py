"""Durable imports with sessions and supports: their time, memory and size on disk."""
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import derived
from derived import PLANTED_DAYS, count_lines, planted_stretch
from importing import DATABASE, importing
from inputs import GENERATOR, planted_log
from measure import Contender, Row, memory_row, race, speed_rows

TIMES_FASTER = 4
MEGABYTES = 150
BYTES_A_HIT = 8

BLOG_LINES = 165_265
REPEATED_BLOG_LINES = 1_000_000
BLOG_TIMES_FASTER = 3
BLOG_BYTES_A_HIT = 14

YEAR = 365
DAY_TIMES_FASTER = 10


def analog(log: Path, lines: int, report: Path) -> Contender:
    """It looks for a relative file in folders of its own, so both paths are absolute."""
    def counted_every_line(_: Path) -> bool:
        text = re.sub(r"<[^>]*>", "", report.read_text(errors="replace"))
        counts = re.findall(r"(?m)^(?:\w+ requests|Corrupt logfile lines): ([\d,]+)", text)
        return sum(int(count.replace(",", "")) for count in counts) == lines

    return Contender(
        "Analog", ["analog", "-G", f"+CLOGFILE {log}", f"+COUTFILE {report}", "+CALLCHART OFF"],
        counted_every_line)


def duckdb(log: Path) -> Contender:
    return Contender(
        "DuckDB", ["duckdb", "-csv", "-f", GENERATOR.with_name("sessions.sql")],
        lambda folder: bool(re.search(r"^[1-9]\d*,\d+$", (folder / "stdout").read_text(), re.M)),
        {"LOG": str(log)})


def imported(binary: Path, log: Path, folder: str) -> Path:
    database = Path(folder) / DATABASE
    subprocess.run([binary, "import", "--db", database, "--set", "history.timezone=UTC", log],
                   check=True, capture_output=True)
    return database


def size_row(binary: Path, name: str, log: Path, limit: float, scratch: Path) -> Row:
    lines = count_lines(log)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        size = imported(binary, log, folder).stat().st_size / lines
    text = log.stat().st_size / lines
    return Row(f"database of {name}", f"{size:.2f} bytes a hit", f"the log {text:.0f}",
               f"{text / size:.0f}x", f"{limit} bytes or less", size <= limit)


def planted_rows(binary: Path, scratch: Path) -> list[Row]:
    log = planted_log()
    lines = count_lines(log)
    contenders = [importing(binary, log), analog(log, lines, scratch / "analog.html")]
    if shutil.which("duckdb"):
        contenders.append(duckdb(log))
    else:
        print("DuckDB is left out: there is no duckdb on PATH.", file=sys.stderr)

    ours, *peers = race(contenders, scratch)
    return [*speed_rows(f"import of {lines:,} lines", ours, peers, TIMES_FASTER),
            memory_row("import", ours, peers, MEGABYTES),
            size_row(binary, "the planted log", log, BYTES_A_HIT, scratch)]


def blog_rows(binary: Path, scratch: Path) -> list[Row]:
    if not derived.BLOG.exists():
        print("The blog's log is left out: it needs ../shared/data.", file=sys.stderr)
        return []
    log = derived.blog(REPEATED_BLOG_LINES)
    ours, peer = race([importing(binary, log),
                       analog(log, REPEATED_BLOG_LINES, scratch / "analog.html")], scratch)
    return [*speed_rows(f"import of a blog's {REPEATED_BLOG_LINES:,} lines", ours, [peer],
                        BLOG_TIMES_FASTER),
            size_row(binary, "blog-27-days", derived.blog(BLOG_LINES), BLOG_BYTES_A_HIT, scratch)]


def one_more_day_rows(binary: Path, scratch: Path) -> list[Row]:
    last = PLANTED_DAYS - 1
    year, day = planted_stretch(last - YEAR, last), planted_stretch(last, last + 1)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        ours, peer = race([importing(binary, day, into=imported(binary, year, folder)),
                           importing(binary, year, "the year")], scratch)
    return speed_rows("import of one more day after a year", ours, [peer], DAY_TIMES_FASTER)


def rows(binary: Path, scratch: Path) -> list[Row]:
    return [row for part in (planted_rows, blog_rows, one_more_day_rows)
            for row in part(binary, scratch)]
