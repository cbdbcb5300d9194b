"""A nearest-neighbor game enumerated from its definition: every coalition, in every order of its ties.

Each notebook writes its game as a few lines of plain Python, `utility(case, rows, target, distances)`, where `rows`
lists a coalition's members from near to far. `enumerate_game` shares no code with the games that it checks, and
`run_game` runs a game class without the public calls.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, permutations, product
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from knnshap_gp.core.arrays import Bools, Floats, Ints, Targets
from knnshap_gp.core.enumeration import compute_values_from_worths, list_coalitions
from knnshap_gp.core.semivalues import Banzhaf, BetaShapley, LeaveOneOut, Semivalue, Shapley
from knnshap_gp.neighbors.metrics import create_distance_computer
from knnshap_gp.neighbors.search import FullScan
from knnshap_gp.valuation.games.interface import GameParameters, ValuationGame, ValueChunk
from knnshap_gp.valuation.moments import WeightedMoments, round_up_to_power_of_two

type Utility = Callable[[Case, list[int], float, Floats], float]


class Case(NamedTuple):
    """A problem that is small enough to enumerate."""

    X: Floats
    y: Targets
    X_test: Floats
    y_test: Targets
    k: int
    semivalue: Semivalue = Shapley()
    group_codes: Ints | None = None
    is_fixed: Bools | None = None

    @property
    def data(self) -> tuple[Floats, Targets, Floats, Targets]:
        return self.X, self.y, self.X_test, self.y_test


def generate_cases(
    count: int, *, max_rows: int = 7, regression: bool = False, groups: bool = False, fixed: bool = False
) -> Iterator[Case]:
    """Yield seeded cases with every semivalue, and K on both sides of N. Two in three lie on a grid, with many ties."""
    semivalues = [Shapley(), Banzhaf(), BetaShapley(4, 1), Shapley(), LeaveOneOut(), BetaShapley(0.5, 2.5), Shapley()]
    for seed in range(count):
        rng = np.random.default_rng(seed)
        n = int(rng.integers(1, max_rows + 1))
        points = rng.integers(0, 3, (n + 2, 2)).astype(float) if seed % 3 else rng.normal(size=(n + 2, 2))
        labels = np.unique(rng.integers(0, 3, n), return_inverse=True)[1]
        # The second test label may be absent from the training set.
        targets: Targets = np.r_[labels, labels[-1], rng.integers(0, 3)].astype(np.uint8)
        if regression:
            numbers = rng.normal(size=n + 2)
            targets = numbers - numbers[:n].mean()
        yield Case(
            points[:n],
            targets[:n],
            points[n:],
            targets[n:],
            k=int(rng.integers(1, 6)),
            semivalue=semivalues[seed % 7],
            group_codes=np.unique(rng.integers(0, 5, n), return_inverse=True)[1] if groups else None,
            is_fixed=rng.random(n) < 0.35 if fixed else None,
        )


def create_line_case(y: list[float], test_target: float, k: int) -> Case:
    """Return the case with training rows at x = 1, 2, ... and one test row at 0. Float targets are centered."""
    targets = np.array([*y, test_target])
    targets = targets - targets[:-1].mean() if targets.dtype == float else targets.astype(np.uint8)
    return Case(np.arange(1.0, len(y) + 1)[:, None], targets[:-1], np.zeros((1, 1)), targets[-1:], k)


def enumerate_game(utility: Utility, case: Case) -> Floats:
    """Return the players' values, as the mean over the test rows and over all orders of tied rows."""
    players = np.arange(len(case.X)) if case.group_codes is None else case.group_codes
    is_present = list_coalitions(int(players.max()) + 1)[:, players]
    if case.is_fixed is not None:
        is_present |= case.is_fixed
    utilities = np.zeros(len(is_present))
    for distances, target in zip(cdist(case.X_test, case.X), case.y_test, strict=True):
        blocks = [np.flatnonzero(distances == distance).tolist() for distance in np.unique(distances)]
        for index, members in enumerate(is_present.tolist()):
            orders = product(*(permutations(row for row in block if members[row]) for block in blocks))
            utilities[index] += fmean(utility(case, list(chain(*order)), target, distances) for order in orders)
    return compute_values_from_worths(utilities / len(case.X_test), case.semivalue)


def compute_likelihood(case: Case, rows: list[int], target: float, distances: Floats) -> float:
    """Return the number of the K nearest members that have the test label, divided by K."""
    return sum(bool(case.y[row] == target) for row in rows[: case.k]) / case.k


def compute_negative_squared_error(case: Case, rows: list[int], target: float, distances: Floats) -> float:
    """Return minus the squared error of the K nearest members' mean. A missing member predicts the training mean."""
    votes = [*case.y[rows], *[case.y.mean()] * case.k][: case.k]
    return float(-((fmean(votes) - target) ** 2))


def create_parameters(case: Case) -> GameParameters:
    """Return the definition of the case's game."""
    return GameParameters(
        targets=case.y,
        test_targets=case.y_test,
        k=case.k,
        semivalue=case.semivalue,
        class_count=None if case.y.dtype == float else int(case.y.max()) + 1,
        group_codes=case.group_codes,
        is_fixed=case.is_fixed,
    )


def run_game(
    create_game: Callable[[GameParameters], ValuationGame],
    case: Case,
    *,
    radius: float | None = None,
    neighbor_count: int | None = None,
    with_match_gains: bool = False,
    **parameters: Any,
) -> ValueChunk:
    """Return the chunk that the game fills for all test rows of `case`. `parameters` go to `GameParameters`."""
    game = create_game(replace(create_parameters(case), **parameters))
    test_count = len(case.X_test)
    shape = (test_count, len(case.X) if case.group_codes is None else case.group_codes.max() + 1)
    chunk = ValueChunk(
        test_indices=np.arange(test_count),
        targets=case.y_test,
        weights=np.ones(test_count),
        values=np.zeros(shape),
        match_gains=np.zeros(shape) if with_match_gains else None,
        variances=np.zeros(shape),
    )
    computer = create_distance_computer(case.X, NearestNeighbors().fit(case.X[:1]))
    search = FullScan(computer, neighbor_count=neighbor_count, radius=radius)
    _, ranking = next(search.iter_rankings(case.X_test, np.full(test_count, -1)))
    if len(ranking.counts) != test_count:
        raise ValueError(f"A case must fit one ranking: got {test_count} test rows, at most {len(ranking.counts)} fit.")
    game.fill_values(ranking, chunk)
    return chunk


def check_game(
    create_game: Callable[[GameParameters], ValuationGame], utility: Utility, case: Case, **options: Any
) -> None:
    """Assert that the game's values equal the enumeration of `utility`. `options` go to `run_game`."""
    actual = run_game(create_game, case, **options).values.mean(axis=0)
    np.testing.assert_allclose(actual, enumerate_game(utility, case), atol=1e-12, rtol=0, err_msg=repr(case))


def compute_moments(values: Floats, weights: Floats) -> WeightedMoments:
    """Return the moments of `values`, of shape (test rows, players)."""
    weight_scale = round_up_to_power_of_two(weights.max())
    value_scale = round_up_to_power_of_two(np.abs(values).max())
    weights = weights / weight_scale
    weighted = values / value_scale * weights[:, None]
    return WeightedMoments(
        weighted_sum=weighted.sum(axis=0),
        squared_sum=(weighted**2).sum(axis=0),
        cross_sum=weights @ weighted,
        weight_sum=weights.sum(),
        squared_weight_sum=float(weights @ weights),
        count=int(np.count_nonzero(weights)),
        weight_scale=weight_scale,
        value_scale=value_scale,
    )
