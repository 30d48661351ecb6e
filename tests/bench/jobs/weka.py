"""Accuracy on Weka's own data sets, beside what Weka 3.6 reaches with the same models."""
import csv
import json
import statistics
from pathlib import Path

from inputs import ROOT
from measure import Row
from sites import Site
from weka import EXAMPLES, WANTED

ACCURACIES = ROOT.parent / "shared" / "data" / "weka-accuracy.tsv"
SEEDS = range(1, 11)
TOLERANCE = 0.015


def accuracies(site: Site, name: str, seed: int) -> dict[str, float]:
    answer = site.run("evaluate", EXAMPLES / f"{name}.arff", "--json", f"--seed={seed}",
                      "--set=classify.neighbors=1")
    return {row["model"]: row["accuracy"] for row in json.loads(answer)["items"]}


def worst_gap(site: Site, theirs: dict[str, str]) -> Row:
    name = theirs.pop("data")
    runs = [accuracies(site, name, seed) for seed in SEEDS]
    ours = {model: statistics.mean(run[model] for run in runs) for model in theirs}
    gaps = {model: ours[model] - float(theirs[model]) for model in theirs}
    model = max(gaps, key=lambda each: abs(gaps[each]))
    return Row(f"accuracy on {name}, widest gap", f"{model} {ours[model]:.4f}",
               f"Weka {theirs[model]}", f"{gaps[model]:+.4f}", f"within {TOLERANCE}",
               abs(gaps[model]) <= TOLERANCE)


def rows(binary: Path, scratch: Path) -> list[Row]:
    if not ACCURACIES.exists():
        print("Skipping weka, which needs ../shared/data/weka-accuracy.tsv")
        return []
    if not EXAMPLES.is_dir():
        print(f"Skipping weka, which {WANTED}")
        return []
    with ACCURACIES.open() as table:
        return [worst_gap(Site(binary, scratch), theirs)
                for theirs in csv.DictReader(table, delimiter="\t")]
