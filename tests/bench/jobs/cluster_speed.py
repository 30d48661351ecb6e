"""A whole run over 50,000 paths and 365 days, with drift, beside scikit-learn's DBSCAN alone."""
import datetime as dt
import hashlib
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import large_site
from inputs import CACHE
from measure import Contender, Row, Timing, memory_row, run_once, speed_rows
from sites import Site

PATHS, DAYS = 50000, 365
SETTINGS = [f"--set=history.window={DAYS}", f"--set=history.max_paths={PATHS}",
            "--set=history.min_sessions=1"]
SITES: dict[str, dict[str, float]] = {
    "20 groups": {"groups": 20},
    "300 groups of lone pages": {"groups": 300, "depth": 1, "sessions": 40000, "seed": 2},
    "mostly quiet pages": {"groups": 20, "depth": 1, "sessions": 8000, "spread": 1.5, "seed": 3},
    "no groups": {"groups": 0, "depth": 2, "seed": 4},
}
PEER = Path(__file__).parents[1] / "peer_dbscan.py"
RUNS = 3
TIMES_FASTER = 5
MAX_MEGABYTES = 1000


def import_site(site: Site, options: dict[str, float]) -> None:
    arguments = [f"--{name}={value}" for name, value in options.items()]
    with subprocess.Popen([sys.executable, large_site.__file__, *arguments],
                          stdout=subprocess.PIPE) as log:
        site.run("import", "-", *SETTINGS, stdin=log.stdout)


def matrix_of(site: Site, options: dict[str, float]) -> Path:
    """The sessions by path and day. Reading the export is slow, so they are kept."""
    basis = Path(large_site.__file__).read_text() + repr((options, SETTINGS))
    matrix = CACHE / f"history-{hashlib.sha256(basis.encode()).hexdigest()[:12]}.npy"
    if not matrix.exists():
        with subprocess.Popen([site.binary, "export", "history"], cwd=site.folder,
                              stdout=subprocess.PIPE, text=True) as export:
            assert export.stdout
            sessions = np.loadtxt(export.stdout, np.uint32, delimiter=",", skiprows=1, usecols=3)
        CACHE.mkdir(parents=True, exist_ok=True)
        np.save(matrix, sessions.reshape(DAYS, PATHS).T.copy())
    return matrix


def time_peer(site: Site, options: dict[str, float]) -> list[Timing]:
    """Once, since it is slow. It is that of the first python3 on PATH."""
    python = shutil.which("python3") or sys.executable
    if subprocess.run([python, "-c", "import sklearn"], capture_output=True).returncode != 0:
        print(f"DBSCAN is left out: {python} does not have scikit-learn.", file=sys.stderr)
        return []
    printed = []

    def keep(folder: Path) -> bool:
        printed.append(float((folder / "stdout").read_text()))
        return printed[0] > 0

    whole = run_once(Contender("DBSCAN", [python, PEER, matrix_of(site, options)], keep),
                     site.folder)
    return [Timing(whole.name, printed[0], whole.megabytes)]


def time_method(site: Site, method: str, groups: float) -> Timing:
    def is_right(_: Path) -> bool:
        run = site.items("/v1/runs")[0]
        # Some planted curves are alike, and trend joins those. Paper does not find them at all.
        found = groups / 2 <= run["clusters"] <= groups if method == "trend" else run["clusters"]
        return bool(found and run["drift"] is not None
                    and (run["method"], run["paths"], run["days"]) == (method, PATHS, DAYS))

    analyze = ["analyze", "--only=cluster", f"--set=cluster.method={method}"]
    site.run(*analyze, f"--since={large_site.START + dt.timedelta(DAYS - 2)}")
    ours = Contender(method, [site.binary, *analyze, "--db", site.folder / "cleopatra.db"],
                     is_right)
    runs = [run_once(ours, site.folder) for _ in range(RUNS)]
    return Timing(method, statistics.median(run.seconds for run in runs),
                  max(run.megabytes for run in runs))


def rows(binary: Path, scratch: Path) -> list[Row]:
    found, timings, peers = [], [], []
    for name, options in SITES.items():
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            site = Site(binary, Path(folder))
            import_site(site, options)
            peers = time_peer(site, options)
            for method in ("trend", "paper"):
                timings.append(time_method(site, method, options["groups"]))
                found += speed_rows(f"{method}, {PATHS} paths, {name}", timings[-1], peers,
                                    TIMES_FASTER)
    largest = max(timings, key=lambda timing: timing.megabytes)
    return [*found, memory_row(f"clustering {PATHS} paths", largest, peers, MAX_MEGABYTES)]
