"""Explanations of a BoTorch model, against shap's exact explainer on the model's posterior."""

from collections.abc import Iterator

import numpy as np
import shap
import torch
from botorch.models import MultiTaskGP, SingleTaskGP, SingleTaskMultiFidelityGP
from botorch.models.fully_bayesian import SaasFullyBayesianSingleTaskGP
from botorch.models.transforms import Normalize
from measure import Floats, Row, make_normal_rows, time_call

from knnshap_gp import InterventionalExplainer
from oracles.torch_models import create_fully_bayesian

PEER_BATCH_SIZE = 256  # a posterior is joint over its batch


def compare_botorch() -> Iterator[Row]:
    """Time reading the model and explaining 100 rows. shap is timed on 2 of them."""
    torch.set_num_threads(1)
    X = torch.tensor(make_normal_rows(200, 10, seed=0))
    model = SingleTaskGP(X, (X[:, 0].sin() + X[:, 1] * X[:, 2])[:, None], input_transform=Normalize(10))
    background = X[:50].numpy()
    rows = make_normal_rows(100, 10)

    @torch.no_grad()
    def predict_mean(data: Floats) -> Floats:
        batches = torch.tensor(data).split(PEER_BATCH_SIZE)
        return torch.cat([model.posterior(batch).mean[:, 0] for batch in batches]).numpy()

    ours = time_call(lambda: InterventionalExplainer(model, background).explain_X(rows))
    peer_explainer = shap.ExactExplainer(
        predict_mean, shap.maskers.Independent(background, max_samples=len(background))
    )
    peer = time_call(lambda: peer_explainer(rows[:2], silent=True))
    np.testing.assert_allclose(ours.result.values[:2], peer.result.values, atol=1e-8)
    yield {
        "work": "BoTorch `SingleTaskGP`, 200 × 10, 50 background rows, 100 rows",
        "seconds": ours.seconds,
        "against": "shap",
        "ratio": peer.seconds * len(rows) / 2 / ours.seconds,
        "note": "extrapolated from 2 rows",
    }
    yield from measure_campaign_models()


def measure_campaign_models() -> Iterator[Row]:
    """Time reading each model of 50 × 30 points, and explaining 10 rows against 20."""
    X = torch.tensor(np.random.default_rng(0).random((50, 30)))
    X[:, -1] = X[:, -1].round()
    Y = (X[:, 0].sin() + X[:, 1] * X[:, 2])[:, None]
    Y = (Y - Y.mean()) / Y.std()
    models = {
        "`MultiTaskGP`": MultiTaskGP(X, Y, task_feature=-1),
        "`SingleTaskMultiFidelityGP`": SingleTaskMultiFidelityGP(X, Y, data_fidelities=[29]),
        "fully Bayesian SAAS with 16 samples": create_fully_bayesian(
            SaasFullyBayesianSingleTaskGP, X, Y, sample_count=16
        ),
    }
    for name, model in models.items():
        seconds = time_call(lambda model=model: InterventionalExplainer(model, X[:20]).explain_X(X[40:])).seconds
        work = f"BoTorch {name}, 50 × 30, 20 background rows, 10 rows"
        yield {"work": work, "seconds": seconds, "against": None, "ratio": None, "note": None}
