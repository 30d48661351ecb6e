"""The time of each of the other commands on the default planted site."""
import json
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from derived import count_lines
from inputs import planted_log
from measure import Contender, Row, race, run_once
from sites import Site, imported

PROMPT = 1.0    # seconds, for a command that someone waits for
TRAINING = 5.0
RUNS = 3
Check = Callable[[Path], bool]


def prints(text: str) -> Check:
    return lambda folder: text in (folder / "stdout").read_text()


def prints_lines(count: int) -> Check:
    return lambda folder: count_lines(folder / "stdout") == count


def command(site: Site, words: str, check: Check, database: Path | None = None) -> Contender:
    database = database or site.folder / "cleopatra.db"
    return Contender(words, [site.binary, *words.split(), "--db", database], check)


def budget_row(name: str, seconds: float, limit: float, peer: str = "", ratio: str = "") -> Row:
    return Row(name, f"{seconds:.3f} s", peer, ratio, f"under {limit:g} s", seconds < limit)


def timed(site: Site, contender: Contender, limit: float = PROMPT) -> Row:
    ours, = race([contender], site.folder, RUNS)
    return budget_row(f"{ours.name}, {RUNS} runs", ours.seconds, limit)


def export_rows(site: Site, table: str, count: int) -> list[Row]:
    """DuckDB copies the finished rows out of a table of its own. Ours are made from the hits."""
    exported, store = site.folder / f"{table}.csv", site.folder / f"{table}.duckdb"
    if duckdb := shutil.which("duckdb"):
        exported.write_text(site.run("export", table))
        subprocess.run([duckdb, store, f"CREATE TABLE t AS FROM '{exported}'"], check=True)
    else:
        print("DuckDB is left out: there is no duckdb on PATH.", file=sys.stderr)
    result = []
    for ours, theirs, lines in ("csv", "csv", 1 + count), ("jsonl", "json", count):
        contenders = [command(site, f"export {table} --format {ours}", prints_lines(lines))]
        if duckdb:
            copy = f"COPY t TO 'rows' (FORMAT {theirs})"
            contenders.append(Contender("DuckDB", [duckdb, "-readonly", store, copy],
                                        lambda folder: count_lines(folder / "rows") == lines))
        own, *peers = race(contenders, site.folder)
        beside = [text for peer in peers for text in (f"{peer.name} {peer.seconds:.3f} s",
                                                      f"{peer.seconds / own.seconds:.2f}x")]
        result.append(budget_row(own.name, own.seconds, PROMPT, *beside))
    return result


def forget_row(site: Site, day: dict[str, object]) -> Row:
    """Each run has a copy of the database to itself."""
    seconds = []
    for run in range(RUNS):
        copy = site.folder / f"copy{run}.db"
        site.run("backup", copy)
        forget = command(site, f"forget --from {day['day']} --to {day['day']} --yes",
                         prints(f"Forgot {day['hits']} hits"), copy)
        seconds.append(run_once(forget, site.folder).seconds)
    return budget_row(f"forget a day, {RUNS} runs", statistics.median(seconds), PROMPT)


def rows(binary: Path, scratch: Path) -> list[Row]:
    log = planted_log()
    with imported(binary, scratch, log) as site:
        days = site.items("/v1/days")
        people = sum(day["sessions"] for day in days)

        def holds_every_hit(folder: Path) -> bool:
            status = json.loads(site.run("get", "/v1/status", "--db", folder / "copy.db"))
            return bool(status["hits"] == sum(day["hits"] for day in days))

        def lists_people(folder: Path) -> bool:
            return (folder / "stdout").read_text().count("noon\n") == people

        return [
            timed(site, command(site, "analyze --only classify", prints("served")), TRAINING),
            *export_rows(site, "sessions", people + sum(day["bot_sessions"] for day in days)),
            timed(site, command(site, "export sessions --target daypart --format arff",
                                lists_people)),
            *export_rows(site, "history", len(days) * len(site.items("/v1/paths"))),
            timed(site, command(site, "report", prints(f"to {days[-1]['day']}"))),
            timed(site, Contender("check", [binary, "check", log], prints(" 0 rejected"))),
            timed(site, command(site, "backup copy.db", holds_every_hit)),
            forget_row(site, days[len(days) // 2]),
        ]
