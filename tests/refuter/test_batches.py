"""What is done for a whole batch at once, or kept between claims, changes no result."""

import numpy as np
import pytest

from bellcheck.language import ACTION, STATE, Claim, discounted, policy, table, variables
from bellcheck.refuter import Counterexample, Failing, concluded, refute, search_small
from bellcheck.refuter.arithmetic import FLOATS
from bellcheck.refuter.batches import shared
from bellcheck.refuter.families import MIXED
from bellcheck.refuter.tensors import Tensor, summed_product


@pytest.mark.parametrize("size", [1, 2, 3, 6])
def test_a_stack_of_discounted_chains_is_solved_as_each_is_alone(size):
    rng = np.random.default_rng(size)
    discounts = rng.choice([0, 0.5, 0.9999], (100, 1, 1))
    matrices = np.eye(size) - discounts * rng.dirichlet(np.full(size, 0.2), (100, size))
    right = rng.random((100, size, 1))
    expected = np.linalg.solve(matrices, right)
    matrices[0], matrices[1, 0, 0] = np.eye(size) - 1 / size, np.nan
    found = FLOATS.solve(matrices, right)
    assert np.isnan(found[:2]).all()
    assert found[2:] == pytest.approx(expected[2:], rel=1e-9)


def test_a_stack_that_needs_pivoting_gets_it():
    swaps = np.tile([[0.0, 1.0], [1.0, 0.0]], (100, 1, 1))
    assert (FLOATS.solve(swaps, np.eye(2)) == swaps).all()


@pytest.mark.parametrize("count", [1, 2000])
def test_a_product_is_summed_alike_at_any_size(count):
    rng = np.random.default_rng(0)
    left, right = rng.random((3, 4, count)), rng.random((4, 2, 1))
    found, entries = summed_product("j", Tensor(("i", "j"), left), Tensor(("j", "k"), right))
    assert (found.axes, entries) == (("i", "k"), 24 * count)
    assert found.data == pytest.approx(np.einsum("ijn,jk->ikn", left, right[..., 0]))


def test_a_shared_batch_lets_go_of_its_tables_and_draws_them_again():
    def genes(number):
        drawn = shared(4, 3, 5000, 77, MIXED).population.genes
        return drawn[table(f"f_{number}", STATE, ACTION)], len(drawn)

    first, _ = genes(0)
    assert max(genes(number)[1] for number in range(30)) < 15
    assert (genes(0)[0] == first).all()


def test_a_failure_that_waited_is_the_counterexample_of_a_full_search():
    (s,) = variables("s", STATE)
    mdp = discounted()
    claim = Claim(mdp.value(policy())(s) >= mdp.optimal_value()(s))
    found = search_small(claim)
    assert isinstance(found, Failing)
    assert isinstance(refute(claim), Counterexample)
    assert concluded(found) == refute(claim)
