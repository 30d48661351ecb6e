"""Imports of the same hits gzipped, as JSON lines, and in each text format."""
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from derived import count_lines
from inputs import GENERATOR, planted_log
from layouts import JSON_LAYOUTS, TEXT_LAYOUTS, Layout, converted, gzipped
from measure import Contender, Row, race, speed_rows

DAYS = 30  # of the log that is converted, since a line of JSON is up to five times as long
TIMES_FASTER_THAN_DUCKDB = 2
TIMES_COMBINED_PER_BYTE = 1.5
SESSIONS = ["-csv", "-f", str(GENERATOR.with_name("sessions.sql"))]

# For DuckDB, the keys that a session needs, with their types, and the view `hit` made of them.
JSON_VIEWS = {
    "caddy_json": (
        """ts: 'DOUBLE', status: 'INT', request: 'STRUCT(client_ip TEXT, uri TEXT,
           headers STRUCT("User-Agent" TEXT[]))'""",
        "request.client_ip", "make_timestamp((ts * 1e6)::BIGINT)", "request.uri", "status",
        'request.headers."User-Agent"[1]'),
    "json": (
        """remote_addr: 'TEXT', time_iso8601: 'TIMESTAMP', request: 'TEXT', status: 'INT',
           http_user_agent: 'TEXT'""",
        "remote_addr", "time_iso8601", "split_part(request, ' ', 2)", "status", "http_user_agent"),
    "traefik_json": (
        """ClientHost: 'TEXT', StartUTC: 'TIMESTAMP', RequestPath: 'TEXT', DownstreamStatus: 'INT',
           "request_User-Agent": 'TEXT'""",
        "ClientHost", "StartUTC", "RequestPath", "DownstreamStatus", '"request_User-Agent"'),
    "cloudflare_json": (
        """ClientIP: 'TEXT', EdgeStartTimestamp: 'TIMESTAMP', ClientRequestURI: 'TEXT',
           EdgeResponseStatus: 'INT', ClientRequestUserAgent: 'TEXT'""",
        "ClientIP", "EdgeStartTimestamp", "ClientRequestURI", "EdgeResponseStatus",
        "ClientRequestUserAgent"),
}


def cleopatra(binary: Path, arguments: list[str | Path], lines: int, format: str) -> Contender:
    def read_every_line(folder: Path) -> bool:
        status = json.loads(subprocess.check_output([binary, "get", "/v1/status"], cwd=folder))
        return status["hits"] == lines and {log["format"] for log in status["sources"]} == {format}

    return Contender(f"cleopatra on {format}", [binary, "import", *arguments], read_every_line)


def sessions_in(output: str) -> str:
    """Not the count of sequences, which depends on the order of hits within a second."""
    return output.split(",")[-1]


def duckdb(log: Path, layout: Layout, answer: str) -> Contender:
    """It is told the columns, so it samples nothing and converts only the keys that it needs."""
    columns, client, time, target, status, agent = JSON_VIEWS[layout.format]
    view = f"""CREATE VIEW hit AS
        SELECT hash({client}, {agent}) AS visitor, {time} AS t, {status} AS status,
               split_part({target}, '?', 1) AS page, {agent} AS agent
        FROM read_json(getenv('LOG'), format = 'newline_delimited', columns = {{{columns}}})"""
    return Contender("DuckDB", ["duckdb", "-cmd", view, *SESSIONS],
                     lambda folder: sessions_in((folder / "stdout").read_text()) == answer,
                     {"LOG": str(log)})


def gzip_rows(binary: Path, scratch: Path) -> list[Row]:
    """zcat's exit status is its check: it verifies each file's checksum and length."""
    log, rows = planted_log(), []
    for count, job in (1, "import of one gzipped log"), (14, "import of 14 gzipped logs"):
        files = gzipped(log, count)
        zcat = Contender("zcat", ["sh", "-c", 'exec zcat "$@" >/dev/null', "sh", *files],
                         lambda _: True)
        ours, peer = race([cleopatra(binary, [*files], count_lines(log), "combined"), zcat],
                          scratch)
        rows += speed_rows(job, ours, [peer], 1)
    return rows


def json_rows(binary: Path, scratch: Path) -> list[Row]:
    if not shutil.which("duckdb"):
        print("JSON lines are left out: there is no duckdb on PATH.", file=sys.stderr)
        return []
    log, rows = planted_log(days=DAYS), []
    lines = count_lines(log)
    answer = sessions_in(subprocess.check_output(
        ["duckdb", *SESSIONS], env={**os.environ, "LOG": str(log)}, text=True))
    for layout in JSON_LAYOUTS:
        path = converted(log, layout)
        ours, peer = race([cleopatra(binary, [path], lines, layout.format),
                           duckdb(path, layout, answer)], scratch)
        rows += speed_rows(f"import of {layout.name}", ours, [peer], TIMES_FASTER_THAN_DUCKDB)
    return rows


def text_rows(binary: Path, scratch: Path) -> list[Row]:
    log = planted_log(days=DAYS)
    lines = count_lines(log)
    paths = [converted(log, layout) for layout in TEXT_LAYOUTS]
    combined, *others = race(
        [cleopatra(binary, [log], lines, "combined")] +
        [cleopatra(binary, [*layout.options, path], lines, layout.format)
         for layout, path in zip(TEXT_LAYOUTS, paths)], scratch)

    def costs(seconds: float, path: Path) -> str:
        nanoseconds = seconds * 1e9
        return f"{nanoseconds / path.stat().st_size:.2f} ns/B, {nanoseconds / lines:.0f} ns/line"

    def row(layout: Layout, path: Path, seconds: float) -> Row:
        ratio = seconds / path.stat().st_size / (combined.seconds / log.stat().st_size)
        return Row(f"import of {layout.name}", costs(seconds, path),
                   f"combined {costs(combined.seconds, log)}", f"{ratio:.2f}x",
                   f"{TIMES_COMBINED_PER_BYTE:g}x or less per byte",
                   ratio <= TIMES_COMBINED_PER_BYTE)

    return [row(layout, path, timing.seconds)
            for layout, path, timing in zip(TEXT_LAYOUTS, paths, others)]


def rows(binary: Path, scratch: Path) -> list[Row]:
    return [*gzip_rows(binary, scratch), *json_rows(binary, scratch), *text_rows(binary, scratch)]
