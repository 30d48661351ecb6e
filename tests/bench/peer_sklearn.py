"""Cross-validates scikit-learn's tree, k-NN and naive Bayes on an ARFF file, on all cores.

Prints the accuracy of each as JSON. Usage: peer_sklearn.py FILE.arff brute|kd_tree
"""
import json
import sys

import numpy as np
from joblib import parallel_backend
from scipy.io import arff
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import minmax_scale
from sklearn.tree import DecisionTreeClassifier


def as_numbers(column: np.ndarray) -> np.ndarray:
    """A name becomes one number, which is less work for the models than a column for each."""
    if column.dtype.kind == "f":
        return np.nan_to_num(column)
    return np.unique(column, return_inverse=True)[1]


def main() -> None:
    file, search = sys.argv[1:]
    models = {
        "tree": DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=1),
        "knn": KNeighborsClassifier(15, algorithm=search),
        "nb": GaussianNB(),
    }
    table, header = arff.loadarff(file)
    *columns, labels = (as_numbers(table[name]) for name in header.names())
    values = minmax_scale(np.column_stack(columns))
    folds = StratifiedKFold(10, shuffle=True, random_state=1)
    accuracies = {}
    with parallel_backend("threading"):
        for name, model in models.items():
            # A brute search spreads over the cores by itself.
            jobs = 1 if (name, search) == ("knn", "brute") else -1
            shares = cross_val_predict(model, values, labels, cv=folds, method="predict_proba",
                                       n_jobs=jobs)
            accuracies[name] = float(np.mean(shares.argmax(axis=1) == labels))
    print(json.dumps(accuracies))


if __name__ == "__main__":
    main()
