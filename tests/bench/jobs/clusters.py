"""How well the clusters match the groups of planted sites, and held-out hours of a real log."""
import hashlib
import json
import lzma
import os
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import mean

import score_clusters
import score_held_out
from inputs import CACHE, ROOT, planted_log
from measure import Row
from sites import SEEDS, for_each_seed, imported, truth_of

SIZES: list[tuple[str, dict[str, int], float]] = [
    ("default", {}, 0.97),
    ("small", {"days": 21, "sessions": 600}, 0.82),
]
HELD_OUT = 0.17
CALGARY = ROOT.parent / "shared" / "data" / "logs" / "calgary-100-days.log.xz"
PEER = Path(__file__).parents[1] / "peer_hdbscan.py"


def find_peer() -> tuple[str, str] | None:
    """A Python that has HDBSCAN, and its version of scikit-learn."""
    named = os.environ.get("HDBSCAN_PYTHON")
    on_path = [shutil.which(name, path=folder)
               for folder in os.get_exec_path() for name in ("python3", "python")]
    probe = "import sklearn; from sklearn.cluster import HDBSCAN; print(sklearn.__version__)"
    for python in filter(None, [shutil.which(named)] if named else on_path):
        result = subprocess.run([python, "-c", probe], capture_output=True, text=True)
        if result.returncode == 0:
            return python, result.stdout.strip()
    print("HDBSCAN is left out: it needs a Python with scikit-learn 1.3 or later, on PATH or "
          "named by HDBSCAN_PYTHON.", file=sys.stderr)
    return None


def peer_scores(python: str, version: str, history: str, log: Path) -> dict[str, float]:
    """By setting. The grid is slow, so its result is kept while its inputs stay the same."""
    inputs = [version, history, log.name, PEER.read_text(),
              Path(score_clusters.__file__).read_text()]
    kept = CACHE / f"hdbscan-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]}.json"
    if not kept.exists():
        kept.write_text(subprocess.check_output(
            [python, PEER, log.with_suffix(".json")], input=history, text=True,
            env={**os.environ, "OMP_NUM_THREADS": "1"}))
    return dict(json.loads(kept.read_text()))


def planted_rows(binary: Path, scratch: Path) -> list[Row]:
    peer = find_peer()

    def measure(seed: int, options: dict[str, int]) -> tuple[float, dict[str, float]]:
        log = planted_log(seed=seed, **options)
        with imported(binary, scratch, log) as site:
            site.cluster()
            return (score_clusters.score(site.items("/v1/paths"), truth_of(log)),
                    peer_scores(*peer, site.run("export", "history"), log) if peer else {})

    rows = []
    for name, options, target in SIZES:
        ours, theirs = zip(*for_each_seed(lambda seed: measure(seed, options)))
        best = max((mean(site[setting] for site in theirs) for setting in theirs[0]), default=None)
        rows.append(Row(f"adjusted Rand index, {len(SEEDS)} {name} sites",
                        f"{mean(ours):.3f} ({min(ours):.2f} to {max(ours):.2f})",
                        "" if best is None else f"HDBSCAN at best {best:.3f}", "",
                        f"{target} or more", mean(ours) >= target))
    return rows


def held_out_rows(binary: Path, scratch: Path) -> list[Row]:
    if not CALGARY.exists():
        print("The held-out score is left out: it needs ../shared/data.", file=sys.stderr)
        return []
    with lzma.open(CALGARY, "rt", errors="replace") as log:
        lines = log.readlines()
    even = scratch / "calgary-even.log"
    even.write_text("".join(score_held_out.even_hours(lines)))
    with imported(binary, scratch, even, "--set=history.session_gap=0",
                  "--set=history.timezone=America/Edmonton") as site:
        site.cluster()
        score = score_held_out.score(site.items("/v1/paths"), lines)
    return [Row("held-out score, calgary-100-days", f"{score:.3f}", "", "", f"{HELD_OUT} or more",
                score >= HELD_OUT)]


def rows(binary: Path, scratch: Path) -> list[Row]:
    return planted_rows(binary, scratch) + held_out_rows(binary, scratch)
