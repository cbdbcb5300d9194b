"""BoTorch models that need no fitting, and the moments of their own posteriors."""

import warnings
from unittest.mock import patch

import gpytorch
import numpy as np
import torch
from botorch.models import (
    ModelListGP,
    MultiTaskGP,
    PairwiseGP,
    SingleTaskGP,
    fully_bayesian,
    fully_bayesian_multitask,
    map_saas,
)
from botorch.models.transforms.outcome import Standardize, StratifiedStandardize
from botorch.utils.multitask import separate_mtmvn
from gpytorch.distributions import MultitaskMultivariateNormal
from linear_operator.utils.warnings import NumericalWarning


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


def create_sparse_gp(X, Y):
    """Return a `SingleTaskGP` with six inducing points."""
    likelihood = gpytorch.likelihoods.GaussianLikelihood()
    base_kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel(ard_num_dims=X.shape[1]))
    kernel = gpytorch.kernels.InducingPointKernel(base_kernel, X[:6] + 0.05, likelihood)
    return SingleTaskGP(X, Y, likelihood=likelihood, covar_module=kernel)


def create_pairwise_gp(X, Y, **options):
    """Return a `PairwiseGP` that compares each row with the next best."""
    order = Y[:, 0].argsort(descending=True)
    return PairwiseGP(X, torch.stack([order[:-1], order[1:]], dim=1), **options)


def create_campaign_models(X, Y):
    """Return the rows of the support tables, for three columns of which the last holds a few integers."""
    with_tasks = torch.cat([X, torch.arange(len(X))[:, None] % 2], dim=1)
    saas_type = fully_bayesian.SaasFullyBayesianSingleTaskGP
    stratified = StratifiedStandardize(2, X[:, 2].long())
    return {
        "`SaasFullyBayesianSingleTaskGP`": create_fully_bayesian(saas_type, X, Y, outcome_transform=Standardize(1)),
        "`EnsembleMapSaasSingleTaskGP`": map_saas.EnsembleMapSaasSingleTaskGP(X, Y, num_taus=2),
        "`AdditiveMapSaasSingleTaskGP`": map_saas.AdditiveMapSaasSingleTaskGP(X, Y, num_taus=2),
        "`MultiTaskGP`, rows with the task column": MultiTaskGP(X, Y, 2, 0 * Y + 0.01),
        "the same, `StratifiedStandardize`": MultiTaskGP(X, Y, 2, 0 * Y + 0.01, outcome_transform=stratified),
        "`MultiTaskGP`, rows without it": MultiTaskGP(with_tasks, Y, 3),
        "`SaasFullyBayesianMultiTaskGP`": create_fully_bayesian(
            fully_bayesian_multitask.SaasFullyBayesianMultiTaskGP, X, Y, 2, sample_count=2
        ),
        "`InducingPointKernel`": create_sparse_gp(X, Y),
        "`PairwiseGP`": create_pairwise_gp(X, Y),
    }


@torch.no_grad()
def compute_moments(model, rows):
    """Return the means as (rows, outputs) and the covariances as (outputs, rows, rows); an ensemble's are mixed."""
    if isinstance(model, ModelListGP):
        means, covariances = zip(*(compute_moments(member, rows) for member in model.models), strict=True)
        return np.hstack(means), np.vstack(covariances)
    with warnings.catch_warnings(action="ignore", category=NumericalWarning):
        distribution = model.posterior(rows).distribution
    parts = separate_mtmvn(distribution) if isinstance(distribution, MultitaskMultivariateNormal) else [distribution]
    means = np.array([part.mean.reshape(-1, len(rows)).numpy() for part in parts])  # (outputs, members, rows)
    covariances = np.array(
        [part.covariance_matrix.reshape(-1, len(rows), len(rows)).mean(dim=0).numpy() for part in parts]
    )
    if isinstance(kernel := getattr(model, "covar_module", None), gpytorch.kernels.InducingPointKernel):
        # GPyTorch keeps only the diagonal of what the inducing points leave unexplained.
        residual = kernel.base_kernel(rows).to_dense() - kernel(rows).to_dense()
        covariances += (residual * model.outcome_transform.stdvs**2).numpy()
    if isinstance(model, PairwiseGP):  # it adds jitter to the diagonal of a singular covariance
        np.fill_diagonal(covariances[0], model.posterior(rows[:, None]).variance.ravel().numpy())
    deviations = means - means.mean(axis=1, keepdims=True)
    return means.mean(axis=1).T, covariances + deviations.mT @ deviations / means.shape[1]
