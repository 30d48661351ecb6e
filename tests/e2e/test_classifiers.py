"""The learners and their measures, against NumPy, scikit-learn and Weka."""
import json

import numpy as np
import pytest
from sklearn import metrics
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.naive_bayes import CategoricalNB

import weka
from harness import driver, execute


def classify(arguments, kinds, values, labels, groups=None):
    """`kinds` has each attribute's number of values, or 0 for a numeric one."""
    groups = range(len(labels)) if groups is None else groups
    rows = [[max(labels) + 1, len(kinds), *kinds]]
    rows += [[label, group, *row] for label, group, row in zip(labels, groups, values)]
    text = "\n".join(" ".join(map(str, row)) for row in rows)
    return json.loads(driver("classify", *map(str, arguments), stdin=text.encode()))


def compare(kinds, values, labels, groups=None):
    rows = classify(["compare", 1, 1, 1], kinds, values, labels, groups)
    return {row["model"]: row for row in rows}


def plain_knn(kinds, train, labels, query, k):
    low, span = np.nanmin(train, 0), np.nanmax(train, 0) - np.nanmin(train, 0)
    points, point = (train - low) / span, (query - low) / span
    known = np.where(np.isnan(points), point, points)
    gaps = np.where(np.isnan(points - point), np.maximum(known, 1 - known), points - point)
    gaps = np.where(np.array(kinds) > 0, train != query, np.nan_to_num(gaps, nan=1))
    squared = (gaps ** 2).sum(1)
    voters = squared <= np.sort(squared)[k - 1] * (1 + 1e-9)
    votes = np.bincount(labels[voters], minlength=3) + 1 / len(train)
    return votes / votes.sum()


@pytest.mark.parametrize("kinds, k, missing", [
    ([0, 0, 0], 1, 0), ([0, 3, 0, 40, 0], 15, 0), ([0, 0, 4, 0], 5, 0.1), ([5, 2, 9, 7], 7, 0.1),
])
def test_the_pruned_search_finds_what_a_full_scan_finds(kinds, k, missing):
    random = np.random.default_rng(k)
    values = np.column_stack([
        random.integers(kind, size=2200) if kind else random.exponential(size=2200).round(1)
        for kind in kinds]).astype(float)
    values[2190:, np.array(kinds) == 0] *= 50
    values[random.random(values.shape) < missing] = np.nan
    labels = random.integers(3, size=2200)
    found = classify(["knn", k, 1], kinds, values, labels, [0] * 2000 + [1] * 200)
    expected = [plain_knn(kinds, values[:2000], labels[:2000], row, k) for row in values[2000:]]
    assert found == pytest.approx(np.ravel(expected), abs=1e-9)


def test_a_net_with_one_parent_is_naive_bayes():
    random = np.random.default_rng(1)
    labels = random.integers(3, size=600)
    values = random.integers(3, size=(600, 4)) + (labels[:, None] == 1)
    prior = np.bincount(labels[:500]) + 0.5
    oracle = CategoricalNB(alpha=0.5, class_prior=prior / prior.sum())
    expected = oracle.fit(values[:500], labels[:500]).predict_proba(values[500:])
    found = classify(["bn", 1, 1], [4] * 4, values, labels, [0] * 500 + [1] * 100)
    assert found == pytest.approx(expected.ravel(), abs=1e-9)


@pytest.mark.parametrize("classes, levels", [(2, 4), (2, 10000), (5, 6)])
def test_measures_agree_with_scikit_learn(classes, levels):
    random = np.random.default_rng(classes)
    labels = random.binomial(classes - 1, 0.4, size=1500)
    truth = np.eye(classes)[labels]
    scores = random.integers(1, levels, size=truth.shape) + truth * (levels // 3)
    scores /= scores.sum(1, keepdims=True)
    predicted = scores.argmax(1)
    [row] = classify(["metrics"], [0] * classes, scores, labels)

    assert row["confusion"] == metrics.confusion_matrix(labels, predicted).tolist()
    overall = {
        "accuracy": metrics.accuracy_score(labels, predicted),
        "error_rate": metrics.zero_one_loss(labels, predicted),
        "kappa": metrics.cohen_kappa_score(labels, predicted),
        "mae": metrics.mean_absolute_error(truth, scores),
        "rmse": metrics.mean_squared_error(truth, scores) ** 0.5,
    }
    for label, found in enumerate(row["per_class"]):
        actual, claimed, score = labels == label, predicted == label, scores[:, label]
        expected = {
            "tp_rate": claimed[actual].mean(),
            "fp_rate": claimed[~actual].mean(),
            "precision": metrics.precision_score(actual, claimed),
            "recall": metrics.recall_score(actual, claimed),
            "f_measure": metrics.f1_score(actual, claimed),
            "mcc": metrics.matthews_corrcoef(actual, claimed),
            "roc_area": metrics.roc_auc_score(actual, score),
            "prc_area": metrics.average_precision_score(actual, score),
        }
        assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-6)
        for key, value in expected.items():
            overall[key] = overall.get(key, 0) + value * actual.mean()
        curve = np.column_stack(metrics.roc_curve(actual, score, drop_intermediate=False)[:2])
        assert found["roc"][0] == [0, 0] and found["roc"][-1] == [1, 1]
        assert all(np.abs(curve - point).max(1).min() < 1e-6 for point in found["roc"])
        assert metrics.auc(*np.transpose(found["roc"])) == pytest.approx(found["roc_area"], abs=.01)
    assert {key: row[key] for key in overall} == pytest.approx(overall, abs=1e-6)


@pytest.mark.parametrize("right, forenoons, accuracy, kappa, mcc, forenoon, afternoon", [
    (16939, 3840, .728810, .3648, .378, [.463, .675, .549], [.876, .746, .806]),
    (17133, 5057, .737157, .4217, .422, [.610, .638, .623], [.808, .789, .798]),
    (17036, 5475, .732983, .4270, .428, [.660, .618, .638], [.773, .804, .788]),
    (17114, 5088, .736339, .4212, .421, [.613, .635, .624], [.805, .789, .797]),
])
def test_the_papers_votes_are_rebuilt_from_their_counts(right, forenoons, accuracy, kappa, mcc,
                                                        forenoon, afternoon):
    """Elhebir and Abraham, Tables 4 and 6. `forenoons` is how many of the right ones are such."""
    labels, afternoons = [0] * 8295 + [1] * 14947, right - forenoons
    predicted = np.repeat([0, 1, 0, 1],
                          [forenoons, 8295 - forenoons, 14947 - afternoons, afternoons])
    [row] = classify(["metrics"], [0, 0], np.eye(2)[predicted], labels)
    assert (row["accuracy"], round(row["kappa"], 4)) == (accuracy, kappa)
    assert [[round(found[key], 3) for key in ("recall", "precision", "f_measure", "mcc")]
            for found in row["per_class"]] == [[*forenoon, mcc], [*afternoon, mcc]]


def interacting(count, classes):
    """The class hangs on a product of two numbers and on a name; the other columns are noise."""
    random = np.random.default_rng(classes)
    values = np.column_stack([random.normal(size=(count, 4)), random.integers(4, size=count)])
    signal = values[:, 0] * values[:, 1] + (values[:, 4] == 2) + random.normal(0, 0.4, count)
    return values, np.digitize(signal, np.quantile(signal, np.arange(1, classes) / classes))


@pytest.mark.parametrize("classes", [2, 4])
def test_boosting_and_the_stack_keep_up_with_scikit_learn(classes):
    values, labels = interacting(3000, classes)
    truth = np.eye(classes)[labels[2000:]]
    peer = HistGradientBoostingClassifier().fit(values[:2000], labels[:2000])
    expected = metrics.roc_auc_score(truth, peer.predict_proba(values[2000:]))
    for model in "boost", "stack":
        found = classify([model, 15, 1], [0, 0, 0, 0, 4], values, labels, [0] * 2000 + [1] * 1000)
        assert metrics.roc_auc_score(truth, np.reshape(found, truth.shape)) > expected - 0.01, model


def test_the_stack_trusts_the_learners_that_are_right():
    rows = compare([0, 0, 0, 0, 4], *interacting(1000, 2))
    assert rows["stack"]["rmse"] < rows["boost"]["rmse"] + 0.01 < rows["vote:knn+nb+bn"]["rmse"]


def write_arff(path, kinds, values, labels):
    def names(count):
        return "{" + ",".join(map(str, range(count))) + "}" if count else "numeric"
    lines = [f"@attribute a{n} {names(kind)}" for n, kind in enumerate([*kinds, max(labels) + 1])]
    lines += ["@data", *(",".join(f"{x:g}" for x in [*row, y]) for row, y in zip(values, labels))]
    path.write_text("\n".join(["@relation r", *lines, ""]).replace("nan", "?"))
    return path


@pytest.mark.skipif(not weka.EXAMPLES.is_dir(), reason=weka.WANTED)
@pytest.mark.parametrize("missing", [0, 0.1])
@pytest.mark.parametrize("model, peer", [("tree", "trees.J48"), ("nb", "bayes.NaiveBayes")])
def test_each_probability_is_wekas(tmp_path, model, peer, missing):
    kinds, (values, labels) = [0, 0, 0, 0, 4], interacting(900, 3)
    values = values.round(1)
    values[np.random.default_rng(1).random(values.shape) < missing] = np.nan
    text = execute(["java", "-cp", weka.JAR, f"weka.classifiers.{peer}",
                    "-t", write_arff(tmp_path / "train.arff", kinds, values[:700], labels[:700]),
                    "-T", write_arff(tmp_path / "test.arff", kinds, values[700:], labels[700:]),
                    "-p", "0", "-distribution"]).stdout
    expected = [float(share.strip("*")) for line in text.splitlines() if "*" in line
                for share in line.split()[-1].split(",")]
    found = classify([model, 1, 1], kinds, values, labels, [0] * 700 + [1] * 200)
    assert found == pytest.approx(expected, abs=6e-4)


def test_nothing_is_learnt_from_shuffled_labels():
    random = np.random.default_rng(3)
    values, labels = random.normal(size=(3000, 6)), random.integers(2, size=3000)
    for row in classify(["compare", 1, 3, 1], [0] * 6, values, labels):
        assert row["roc_area"] < 0.55 and not row["beats_floor"], row["model"]


def test_a_group_cannot_give_away_its_own_class():
    random = np.random.default_rng(4)
    groups = np.repeat(range(1000), 3)
    values, labels = random.normal(size=(1000, 4))[groups], random.integers(2, size=1000)[groups]
    parted = compare([0] * 4, values, labels)
    together = compare([0] * 4, values, labels, groups)
    assert parted["knn"]["roc_area"] > 0.95
    assert max(row["roc_area"] for row in together.values()) < 0.55
