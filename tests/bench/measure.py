"""Times commands side by side, and holds what a job of the benchmark reports."""
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

ROUNDS = 7


@dataclass
class Contender:
    """A command. Each run has a new, empty working folder."""
    name: str
    command: list[str | Path]
    check: Callable[[Path], bool]  # given that folder, with the output in `stdout`: is it right?
    environment: dict[str, str] = field(default_factory=dict)
    prepare: Callable[[Path], object] = lambda folder: None  # before the clock starts


@dataclass
class Timing:
    name: str
    seconds: float    # the median
    megabytes: float  # the highest peak of resident memory


@dataclass
class Row:
    job: str
    ours: str
    peer: str
    ratio: str
    target: str
    met: bool


def run_once(contender: Contender, scratch: Path) -> Timing:
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        folder = Path(name)
        contender.prepare(folder)
        with (folder / "stdout").open("w") as output:
            # GNU time gives the peak; a child of this process would inherit Python's.
            start = time.perf_counter()
            result = subprocess.run(
                ["time", "--format=%M", "--output=peak", *contender.command], cwd=folder,
                env={**os.environ, "TZ": "UTC", **contender.environment}, text=True,
                stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE)
            seconds = time.perf_counter() - start
        if result.returncode != 0 or not contender.check(folder):
            raise SystemExit(f"{contender.name} failed or gave a wrong result\n{result.stderr}")
        return Timing(contender.name, seconds, int((folder / "peak").read_text()) * 1024 / 1e6)


def race(contenders: list[Contender], scratch: Path, count: int = ROUNDS) -> list[Timing]:
    """They take turns, so a noisy moment costs all alike. One more round, first, warms caches."""
    rounds = [[run_once(each, scratch) for each in contenders] for _ in range(1 + count)]
    return [
        Timing(runs[0].name, statistics.median(run.seconds for run in runs),
               max(run.megabytes for run in runs))
        for runs in zip(*rounds[1:])
    ]


def speed_rows(job: str, ours: Timing, peers: list[Timing], times_faster: float) -> list[Row]:
    """A row for each peer. The target holds against all, and so against the fastest."""
    return [
        Row(job, f"{ours.seconds:.3f} s", f"{peer.name} {peer.seconds:.3f} s",
            f"{peer.seconds / ours.seconds:.2f}x", f"{times_faster:g}x or more",
            peer.seconds >= times_faster * ours.seconds)
        for peer in peers
    ]


def memory_row(job: str, ours: Timing, peers: list[Timing], limit: float) -> Row:
    others = ", ".join(f"{peer.name} {peer.megabytes:.0f} MB" for peer in peers)
    return Row(f"{job}, peak memory", f"{ours.megabytes:.0f} MB", others, "",
               f"under {limit:g} MB", ours.megabytes < limit)
