"""Runs libFuzzer targets side by side: run.py CLEOPATRA SECONDS TARGET..."""
import contextlib
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

from inputs import planted_log

HERE = Path(__file__).parent
LONGEST_INPUT = 4096
BLOB_SEEDS_PER_COLUMN = 2


def make_database(cleopatra: str, log: Path, database: Path) -> Path:
    settings = ["history.timezone=America/New_York", "history.min_sessions=3",
                "classify.max_sessions=200"]
    for command in ["import", str(log)], ["analyze"]:
        subprocess.run([cleopatra, *command, f"--db={database}",
                        *(f"--set={setting}" for setting in settings)],
                       check=True, capture_output=True)
    return database


def blob_seeds(database: Path) -> list[bytes]:
    """The smallest BLOBs of each column, behind each byte that may pick a decoder."""
    with contextlib.closing(sqlite3.connect(database)) as connection:
        columns = connection.execute(
            "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND c.type = 'BLOB'").fetchall()
        blobs = [blob for table, column in columns for blob, in connection.execute(
            f"SELECT {column} FROM {table} WHERE length({column}) < {LONGEST_INPUT}"
            f" ORDER BY length({column}) LIMIT {BLOB_SEEDS_PER_COLUMN}")]
    return [bytes([choice]) + blob for blob in blobs for choice in range(64)]


def text_seeds(name: str, database: Path) -> list[bytes]:
    """NAME.seeds holds inputs with a blank line between them."""
    with contextlib.closing(sqlite3.connect(database)) as connection:
        text = (HERE / f"{name}.seeds").read_text()
        for table in "paths", "clusters":
            key, = connection.execute(f"SELECT id FROM {table}").fetchone()
            text = text.replace(f"<{table}>", f"{key % 2**64:016x}")
    return [seed.encode() for seed in text.strip().split("\n\n")]


def start(target: Path, seconds: int, cleopatra: str, site: Path) -> subprocess.Popen:
    name = target.name.removesuffix("_fuzz")
    folder = target.with_name(name)
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    if name == "blocks":
        log = site.with_name("tiny.log")
        log.write_text((HERE / "lines.seeds").read_text())
        seeds = blob_seeds(site) + blob_seeds(make_database(cleopatra, log, log.with_suffix(".db")))
    else:
        seeds = text_seeds(name, site)
    for number, seed in enumerate(seeds):
        (folder / "corpus" / f"seed-{number}").write_bytes(seed)

    words = HERE / f"{name}.dict"
    with open(folder / "log", "w") as log_file:
        return subprocess.Popen(
            [target, folder / "corpus", f"-max_total_time={seconds}", f"-max_len={LONGEST_INPUT}",
             "-len_control=0", "-timeout=30", f"-artifact_prefix={folder}/",
             *([f"-dict={words}"] if words.exists() else [])],
            stdout=log_file, stderr=log_file,
            env={**os.environ, "FUZZ_DATABASE": str(site), "G_SLICE": "always-malloc",
                 "G_DEBUG": "fatal-criticals", "UBSAN_OPTIONS": "print_stacktrace=1"})


def report(target: Path, status: int) -> None:
    name = target.name.removesuffix("_fuzz")
    log = target.with_name(name) / "log"
    text = log.read_text(errors="replace")
    done = re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", text)
    if status == 0 and done:
        print(f"{name}: nothing found in {int(done[1]):,} inputs, which reached {done[2]} edges")
    else:
        print(f"{name}: FAILED; {log} ends:", *text.splitlines()[-50:], sep="\n")


def main(cleopatra: str, seconds: str, *programs: str) -> int:
    targets = [Path(program) for program in programs]
    samples = targets[0].with_name("samples")
    shutil.rmtree(samples, ignore_errors=True)
    samples.mkdir()
    log = planted_log(days=16, sessions=30, sections=9, groups=2)
    site = make_database(cleopatra, log, samples / "site.db")
    print(f"Fuzzing for {seconds} s", flush=True)
    processes = [start(target, int(seconds), cleopatra, site) for target in targets]
    for target, process in zip(targets, processes):
        report(target, process.wait())
    return int(any(process.returncode for process in processes))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
