import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment, linprog
from scipy.spatial.distance import cdist

from exempla.transport import Signature, emd, emd_bound, emd_flow, nearest_emd, pairwise_emd


@st.composite
def problems(draw, most=40):
    """Whole numbers make zeros and ties, which make the basis degenerate."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape = draw(st.integers(1, most)), draw(st.integers(1, most))
    first, second = (
        rng.integers(0, 4, size).astype(float) if draw(st.booleans()) else rng.random(size)
        for size in shape
    )
    first[0] += 1
    second[-1] += 1
    cost = rng.integers(0, 3, shape).astype(float) if draw(st.booleans()) else rng.random(shape)
    return first, second, cost


def linear_programme(first, second, cost):
    """Equation 1 of the scene paper."""
    rows, columns = cost.shape
    sums = np.vstack([np.kron(np.eye(rows), np.ones(columns)), np.tile(np.eye(columns), rows)])
    moved = min(first.sum(), second.sum())
    return linprog(cost.ravel(), sums, [*first, *second], np.ones((1, cost.size)), [moved]).fun


@given(problems(), st.sampled_from([1e-300, 1e-12, 1, 1e12, 1e300]))
def test_equal_masses_give_pots_value_at_any_scale(problem, scale):
    ot = pytest.importorskip("ot")
    first, second, cost = problem
    first, second = first / first.sum(), second / second.sum()
    assert emd(first, second, cost * scale) / scale == pytest.approx(
        ot.emd2(first, second, cost), abs=1e-12
    )


@given(problems(15), st.sampled_from([0, -0.5, -3]))
def test_unequal_masses_give_the_linear_programmes_value(problem, shift):
    first, second, cost = problem
    expected = linear_programme(first, second, cost + shift)
    assert emd(first, second, cost + shift) == pytest.approx(expected, abs=1e-7)
    assert emd_bound(first, second, cost + shift) <= emd(first, second, cost + shift)


@given(problems())
def test_the_flow_is_feasible_and_has_the_cost(problem):
    first, second, cost = problem
    total, flow = emd_flow(first, second, cost)
    assert flow.min() >= 0
    assert (flow.sum(axis=1) <= first + 1e-12).all()
    assert (flow.sum(axis=0) <= second + 1e-12).all()
    assert flow.sum() == pytest.approx(min(first.sum(), second.sum()))
    assert (flow * cost).sum() == pytest.approx(total)


@pytest.mark.parametrize("levels", [2, 10, 10**6])
def test_an_assignment_which_is_wholly_degenerate(levels):
    cost = np.random.default_rng(0).integers(0, levels, (400, 400)) + 1
    assert emd(np.ones(400), np.ones(400), cost) == cost[linear_sum_assignment(cost)].sum()


@given(st.integers(0, 10**6), st.sampled_from([1e9, 1e18, 1e300]))
def test_vast_costs_that_bar_arcs_do_not_drown_the_others(seed, barred):
    rng = np.random.default_rng(seed)
    weights = [rng.random((2, 6)) for _ in range(3)]
    weights = [pair / pair.sum(axis=1, keepdims=True) for pair in weights]
    blocks, cost = rng.random((3, 6, 6)), np.full((18, 18), barred)
    for at, block in enumerate(blocks):
        cost[6 * at : 6 * at + 6, 6 * at : 6 * at + 6] = block
    expected = sum(
        linear_programme(*pair, block) for pair, block in zip(weights, blocks, strict=True)
    )
    assert emd(*np.hstack(weights), cost) == pytest.approx(expected, abs=1e-8)


def test_extreme_masses():
    assert emd([1e-9, 2e-9], [1e15, 1e15], [[1, 2], [4, 3]]) == pytest.approx(
        7e-9, rel=1e-12, abs=0
    )
    assert emd([1, 1e-14], [1 + 1e-14], [[0], [1e14]]) == pytest.approx(1, rel=0.05)
    assert emd([0.1] * 3, [0.3], [[1], [1], [1]]) == pytest.approx(0.3)
    assert emd([0, 0], [1], [[1], [2]]) == emd([], [], np.empty((0, 0))) == 0


def test_any_layout_gives_the_same_value_and_is_left_alone():
    cost = np.random.default_rng(0).random((9, 14), "f")
    expected = emd(np.ones(9), np.ones(7), cost[:, ::2].astype(float))
    cost.flags.writeable = False
    assert emd([1] * 9, np.ones(7, "u1"), cost[:, ::2]) == expected
    assert emd(np.ones(7), np.broadcast_to(1.0, 9), cost[:, ::2].T) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, -1], [1], [[1], [1]]), r"weights_a\[1\] is -1"),
        (([1], [np.nan], [[1]]), r"weights_b\[0\] is nan"),
        (([np.inf], [1], [[1]]), r"weights_a\[0\] is inf"),
        (([1e308] * 2, [1], [[1], [1]]), "too large"),
        (([1], [1, 0], [[1, np.nan]]), r"cost\[0, 1\] is nan"),
        (([1], [1], [[np.inf]]), r"cost\[0, 0\] is inf"),
        (([1, 1], [1], [[1, 1]]), r"not \(2,\), \(1,\) and \(1, 2\)"),
        (([[1]], [1], [[1]]), "shapes"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        emd(*arguments)


@pytest.mark.parametrize("size", [5, 50])
def test_all_pairs_and_nearest_agree_with_single_solves(size):
    rng = np.random.default_rng(size)
    sets = [
        Signature(rng.random(size) + at % 3, rng.normal(at % 7, 1, (size, 3))) for at in range(40)
    ]
    sets[30] = sets[4]

    def ground(first, second):  # No metric.
        return cdist(first, second) ** 3

    expected = np.array([[emd(a[0], b[0], ground(a[1], b[1])) for b in sets] for a in sets])
    assert pairwise_emd(sets, ground) == pytest.approx(expected)
    for k in (1, 2, 10, 99):
        positions, distances = nearest_emd(sets[4], sets, ground, k)
        assert positions.tolist() == np.argsort(expected[4], kind="stable")[:k].tolist()
        assert distances == pytest.approx(expected[4, positions])
