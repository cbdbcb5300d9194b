"""Both explanation games, enumerated from their definitions on the model's own output.

A solver's notebook builds a problem with `create_problem`, and passes its solution to `assert_matches_enumeration`.
That shares no code with the solvers: it calls the model on hybrid rows, or scikit-learn's kernel on masked columns.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.testing import assert_allclose

from knnshap_gp.core.arrays import Bools, Estimator, Floats, NativeTable
from knnshap_gp.core.enumeration import compute_values_from_worths, list_coalitions
from knnshap_gp.core.tables import read_table, to_dense
from knnshap_gp.explanation.games.model_games import ExplanationGame, InterventionalGame, RestrictedKernelGame
from knnshap_gp.explanation.players import FeatureGroups, Players
from knnshap_gp.explanation.self_check import call_model
from knnshap_gp.explanation.solvers.problem import ExplanationProblem, Solution
from knnshap_gp.readers.models import Model, read_model


def create_problem(
    model: Model,
    X: NativeTable,
    background: NativeTable = None,
    *,
    output: str = "prediction",
    index: str = "SV",
    max_order: int = 1,
    groups: FeatureGroups | None = None,
    weights: Floats | None = None,
) -> ExplanationProblem:
    """Return the interventional problem, or without a background the product-kernel problem."""
    table = read_table(X, "X")
    fitted = read_model(model, output).select_variant(table.column_count)
    players = Players(table.column_count, table.columns, groups)
    game: ExplanationGame
    if background is None:
        game = RestrictedKernelGame(fitted, players)
    else:
        references = read_table(background, "background")
        game = InterventionalGame(fitted, players, references, np.ones(len(references)) if weights is None else weights)
    return ExplanationProblem(game, game.transform_rows(table), index, max_order, progress=False)


def _compute_interventional_worths(game: InterventionalGame, x: Floats, masks: Bools) -> Floats:
    hybrids = np.where(masks[:, None], x, to_dense(game.background.table.data, "background"))
    outputs = call_model(game.model, read_table(hybrids.reshape(-1, len(x)), "hybrids"))
    worths: Floats = game.reference_weights @ outputs.reshape(*hybrids.shape[:2], -1)
    return worths


def _compute_restricted_worths(expansion: Estimator, x: Floats, masks: Bools) -> Floats:
    kernel_rows = np.vstack([expansion.kernel([x * mask], expansion.points * mask) for mask in masks])
    return np.reshape(kernel_rows @ expansion.weights + expansion.intercept, (len(masks), -1))


def assert_matches_enumeration(
    problem: ExplanationProblem, solution: Solution, expansion: Estimator | None = None, atol: float = 1e-11
) -> None:
    """Compare a solution with enumeration. The product-kernel game requires its `KernelExpansion`."""
    compute_worths: Callable[[Floats, Bools], Floats]
    if isinstance(problem.game, InterventionalGame):
        compute_worths = partial(_compute_interventional_worths, problem.game)
    else:
        assert expansion is not None
        compute_worths = partial(_compute_restricted_worths, expansion)
    masks = list_coalitions(problem.player_count)[:, problem.game.players.of_column]
    for row, x in enumerate(to_dense(problem.rows.table.data, "X")):
        worths = compute_worths(x, masks)
        tolerance = atol * np.abs(worths).max()
        assert_allclose([problem.game.baseline, solution.predictions[row]], worths[[0, -1]], rtol=0, atol=tolerance)
        for order, values in zip(problem.orders, solution.orders, strict=True):
            expected = compute_values_from_worths(worths, problem.semivalue, order)
            assert_allclose(values[row], expected, rtol=0, atol=tolerance)
