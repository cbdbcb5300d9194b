"""peers.py NAME FILE: time a peer that needs its own environment. FILE is an .npz with the data, then the results."""

import sys

import numpy as np
from measure import ClassificationData, Floats, time_call
from sklearn.neighbors import KNeighborsClassifier


def compute_pydvl_values(data: ClassificationData) -> Floats:
    from pydvl.valuation import Dataset, KNNShapleyValuation

    valuation = KNNShapleyValuation(KNeighborsClassifier(5), Dataset(data["X_test"], data["y_test"]), progress=False)
    result = valuation.fit(Dataset(data["X"], data["y"])).result
    return result.values[np.argsort(result.indices)]


def compute_datascope_values(data: ClassificationData) -> Floats:
    from datascope.importance import ShapleyImportance, SklearnModelAccuracy

    importance = ShapleyImportance(method="neighbor", utility=SklearnModelAccuracy(KNeighborsClassifier(1)), nn_k=1)
    return importance.fit(data["X"], data["y"]).score(data["X_test"], data["y_test"])


def main(name: str, exchange_path: str) -> None:
    compute_values = {"pydvl": compute_pydvl_values, "datascope": compute_datascope_values}[name]
    data = dict(np.load(exchange_path))
    compute_values({key: array[:50] for key, array in data.items()})  # keeps the imports out of the timing
    seconds, values = time_call(lambda: compute_values(data), warm_up=False)
    np.savez(exchange_path, seconds=seconds, values=values)


if __name__ == "__main__":
    main(*sys.argv[1:])
