"""`evaluate` with all its models, beside Weka's four base learners.

Weka takes over a minute, so it runs once, and only on the kind of table where the gap is least.
"""
import re
from pathlib import Path

from jobs.evaluate import LEAST_ACCURACY, RUNS, cleopatra
from measure import Contender, Row, Timing, race, run_once, speed_rows
from tables import ROWS, mostly_nominal
from weka import JAR, WANTED

TIMES_FASTER = 20
LEARNERS = [
    ["trees.J48"],
    ["lazy.IBk", "-K", "15"],
    ["bayes.NaiveBayes"],
    ["bayes.BayesNet", "-D", "-Q", "weka.classifiers.bayes.net.search.local.K2", "--", "-P", "1"],
]


def validated_every_row(folder: Path) -> bool:
    counts = dict(re.findall(r"^(Correctly Classified|Total Number of) Instances +(\d+)",
                             (folder / "stdout").read_text(), re.M))
    return (int(counts["Total Number of"]) == ROWS
            and int(counts["Correctly Classified"]) > LEAST_ACCURACY * ROWS)


def time_weka(table: Path, scratch: Path) -> Timing:
    """One learner after another. -v and -o spare it the scores on the training set."""
    runs = [run_once(Contender(name, ["java", "-cp", JAR, f"weka.classifiers.{name}", "-t", table,
                                      "-x", "10", "-v", "-o", *options], validated_every_row),
                     scratch)
            for name, *options in LEARNERS]
    return Timing("Weka, 1 run", sum(run.seconds for run in runs),
                  max(run.megabytes for run in runs))


def rows(binary: Path, scratch: Path) -> list[Row]:
    if not JAR.exists():
        print(f"Skipping evaluate_weka, which {WANTED}")
        return []
    table = mostly_nominal().write_arff(scratch)
    ours, = race([cleopatra(binary, table)], scratch, RUNS)
    weka = time_weka(table, scratch)
    return speed_rows(f"evaluate, {table.stem}, {RUNS} runs", ours, [weka], TIMES_FASTER)
