"""The served `bot` model on a real log, beside gradient boosting on the exported rows."""
import json
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from inputs import ROOT
from measure import Row
from sites import imported

LOG = ROOT.parent / "shared" / "data" / "logs" / "blog-27-days.log.xz"
LEAST_AREA = 0.91
TOLERANCE = 0.01


def boosted_area(sessions: list[dict[str, Any]], features: list[str]) -> float:
    values = DictVectorizer(sparse=False).fit_transform(
        {name: np.nan if row[name] is None else row[name] for name in features} for row in sessions)
    robots = [row["class"] == "bot" for row in sessions]
    held_out = cross_val_predict(
        HistGradientBoostingClassifier(random_state=1), values, robots, method="predict_proba",
        groups=[row["visitor"] for row in sessions], cv=GroupKFold(10))
    return float(roc_auc_score(robots, held_out[:, 1]))


def rows(binary: Path, scratch: Path) -> list[Row]:
    if not LOG.exists():
        print("Skipping robots, which needs ../shared/data/logs/blog-27-days.log.xz")
        return []
    with imported(binary, scratch, LOG) as site:
        site.run("analyze", "--only", "classify")
        served, = (row for row in site.items("/v1/models") if row["target"] == "bot")
        exported = site.run("export", "sessions", "--target=bot", "--format=jsonl")
    sessions = [json.loads(line) for line in exported.splitlines()]
    if len(sessions) != served["sessions"] or served["folds_by"] != "visitor":
        raise SystemExit("the bot model was not validated on the exported rows, by visitor")
    area, theirs = served["roc_area"], boosted_area(sessions, served["features"])
    ours = f"{served['model']} {area:.4f}"
    return [
        Row("ROC area of the bot model", ours, "", "", f"{LEAST_AREA} or more", area >= LEAST_AREA),
        Row("the same, beside its peer", ours, f"scikit-learn {theirs:.4f}",
            f"{area - theirs:+.4f}", f"-{TOLERANCE} or more", area >= theirs - TOLERANCE),
    ]
