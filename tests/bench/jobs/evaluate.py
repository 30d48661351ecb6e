"""`evaluate` with all its models, beside three of scikit-learn's, and as the rows grow."""
import json
import shutil
import subprocess
import sys
from pathlib import Path

from measure import Contender, Row, race, run_once, speed_rows
from tables import ROWS, mostly_numeric, three_kinds

PEER = Path(__file__).parents[1] / "peer_sklearn.py"
TIMES_FASTER = 2
RUNS = 3
GROWTH = 12  # at ten times the rows

# Above the toss of a coin, and below the weakest model on any of the tables.
LEAST_ACCURACY = 0.55


def cleopatra(binary: Path, table: Path, rows: int = ROWS) -> Contender:
    def learnt_every_row(folder: Path) -> bool:
        *models, _floor = json.loads((folder / "stdout").read_text())["items"]
        return len(models) == 10 and all(
            sum(map(sum, model["confusion"])) == rows and model["accuracy"] > LEAST_ACCURACY
            for model in models)

    return Contender("cleopatra", [binary, "evaluate", "--json", table], learnt_every_row)


def scikit_learn(table: Path) -> list[Contender]:
    """That of the first python3 on PATH, with each of its two ways to search for neighbours."""
    def learnt(folder: Path) -> bool:
        return bool(min(json.loads((folder / "stdout").read_text()).values()) > LEAST_ACCURACY)

    python = shutil.which("python3") or sys.executable
    found = subprocess.run([python, "-c", "import sklearn; print(sklearn.__version__)"],
                           capture_output=True, text=True)
    if found.returncode != 0:
        print(f"scikit-learn is left out: {python} does not have it.", file=sys.stderr)
        return []
    return [Contender(f"scikit-learn {found.stdout.strip()}, {search}",
                      [python, PEER, table, search], learnt) for search in ("brute", "kd_tree")]


def rows(binary: Path, scratch: Path) -> list[Row]:
    result, seconds = [], {}
    for table in three_kinds(binary, scratch):
        ours, *peers = race([cleopatra(binary, table), *scikit_learn(table)], scratch, RUNS)
        fastest = sorted(peers, key=lambda peer: peer.seconds)[:1]
        result += speed_rows(f"evaluate, {table.stem}, {RUNS} runs", ours, fastest, TIMES_FASTER)
        seconds[table.stem] = ours.seconds

    table = mostly_numeric(10 * ROWS).write_arff(scratch)
    small = seconds["numeric"]
    large = run_once(cleopatra(binary, table, 10 * ROWS), scratch).seconds
    return [*result, Row("evaluate, numeric, ten times the rows, 1 run", f"{large:.3f} s",
                         f"ours {small:.3f} s", f"{large / small:.1f}x", f"{GROWTH}x or less",
                         large <= GROWTH * small)]
