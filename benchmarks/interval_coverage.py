"""How often the 95% interval of a Shapley value covers the value of the true function, on Hartmann-6.

Run `python benchmarks/interval_coverage.py`. The fully Bayesian model is included if `botorch[fully_bayesian]` is
installed. The tutorial on Bayesian optimization states the results.
"""

from importlib.util import find_spec

import numpy as np
import pandas as pd
import torch
from botorch.fit import fit_fully_bayesian_model_nuts, fit_gpytorch_mll
from botorch.models import SingleTaskGP
from botorch.models.fully_bayesian import SaasFullyBayesianSingleTaskGP
from botorch.models.map_saas import EnsembleMapSaasSingleTaskGP
from botorch.models.model import Model
from botorch.models.transforms import Standardize
from botorch.test_functions import Hartmann
from gpytorch.mlls import ExactMarginalLogLikelihood
from torch.quasirandom import SobolEngine

from knnshap_gp import InterventionalExplainer

POINT_COUNTS = (20, 40, 80)
DESIGN_COUNT = 10
ROW_COUNT = 16  # of the background, and of the explained rows
HARTMANN = Hartmann(dim=6)


def fit_model(model_type: type[Model], X: torch.Tensor, seed: int) -> Model:
    """Fit with BoTorch's default settings, to standardized outcomes without noise."""
    torch.manual_seed(seed)
    Y = HARTMANN(X)[:, None]
    if model_type is SaasFullyBayesianSingleTaskGP:
        model = model_type(X, Y, outcome_transform=Standardize(1))
        fit_fully_bayesian_model_nuts(model, disable_progbar=True, seed=seed)
    else:
        model = model_type(X, Y)
        fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    return model


def measure_design(model_type: type[Model], point_count: int, seed: int) -> dict[str, float]:
    """Return the shares of values that are covered, whose interval excludes 0, and that then have the wrong sign."""
    X = SobolEngine(6, scramble=True, seed=seed).draw(point_count, dtype=torch.float64)
    background, rows = np.random.default_rng(seed).random((2, ROW_COUNT, 6))
    # With six players, enumeration is cheaper than this many permutations, so the true values are exact.
    true = InterventionalExplainer(lambda data: HARTMANN(torch.tensor(data)), background, n_permutations=1000)
    true_explanation = true.explain_X(rows)
    assert not true_explanation.stderr.any()
    explanation = InterventionalExplainer(fit_model(model_type, X, seed), background).explain_X(rows, return_std=True)
    radii = 1.96 * explanation.std
    excludes_zero = np.abs(explanation.values) > radii
    return {
        "covered": np.mean(np.abs(explanation.values - true_explanation.values) <= radii),
        "excludes 0": excludes_zero.mean(),
        "wrong sign": np.mean(excludes_zero & (explanation.values * true_explanation.values < 0)),
    }


def main() -> None:
    torch.set_num_threads(1)
    model_types = [SingleTaskGP, EnsembleMapSaasSingleTaskGP]
    if find_spec("numpyro"):
        model_types.append(SaasFullyBayesianSingleTaskGP)
    for model_type in model_types:
        for point_count in POINT_COUNTS:
            shares = pd.DataFrame(measure_design(model_type, point_count, seed) for seed in range(DESIGN_COUNT))
            means = shares.mean()
            print(
                f"{model_type.__name__}, {point_count} points: {means['covered']:.1%} covered "
                f"(standard error {shares['covered'].sem():.1%}); {means['excludes 0']:.1%} exclude 0, and "
                f"{means['wrong sign'] / means['excludes 0']:.1%} of those have the wrong sign",
                flush=True,
            )


if __name__ == "__main__":
    main()
