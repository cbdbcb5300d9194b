"""Fully Bayesian BoTorch models with random hyperparameter samples, for tests that don't run MCMC."""

from unittest.mock import patch

import numpy as np
import torch
from botorch.models import fully_bayesian, fully_bayesian_multitask


def create_fully_bayesian(model_type, *args, sample_count=3, **options):
    """Return a `model_type` with `sample_count` samples. Only its sampler needs JAX, so NumPy stands in for that."""
    with (
        patch.multiple(fully_bayesian, jnp=np, _HAS_JAX=True, create=True),
        patch.object(fully_bayesian_multitask, "jnp", np, create=True),
    ):
        model = model_type(*args, **options)
    ones = model.pyro_model.get_dummy_mcmc_samples(sample_count, dtype=torch.float64)
    scales = {"noise": 0.02, "lengthscale": 0.5 * args[0].shape[1] ** 0.5}
    model.load_mcmc_samples({key: scales.get(key, 1) * (0.5 + torch.rand_like(item)) for key, item in ones.items()})
    return model.eval()
