"""Values printed in textbooks and in other libraries' documentation."""

from fractions import Fraction as F

import gymnasium
import pytest

from bellcheck import numerics as N
from bellcheck.numerics import examples


def rounded(row, digits):
    return [float(round(x, digits)) for x in row]


def test_gridworld():
    grid = examples.gridworld()
    assert rounded(N.values(grid, N.uniform_policy(grid))[:5], 1) == [3.3, 8.8, 4.4, 5.3, 1.5]
    assert rounded(N.solve(grid).values[:5], 1) == [22.0, 24.4, 22.0, 19.4, 17.5]


def test_corner_gridworld():
    grid = examples.corner_gridworld()
    assert list(N.values(grid, N.uniform_policy(grid))[:4]) == [0, -14, -20, -22]
    assert list(N.solve(grid).values[:4]) == [0, -1, -2, -3]


def test_random_walk():
    assert list(N.values(examples.random_walk(), [0] * 7)[1:6]) == [F(k, 6) for k in range(1, 6)]


def test_puterman():
    assert list(N.solve(examples.two_states()).values) == [F(-60, 7), -20]


def test_forest():
    assert list(N.solve(examples.forest()).values) == [F("26.244"), F("29.484"), F("33.484")]
    assert N.solve(examples.forest(0.96)).values[0] == F("74.6496")


def test_frozen_lake():
    env = gymnasium.make("FrozenLake-v1", map_name="4x4", is_slippery=True)
    assert round(N.solve(N.from_gymnasium(env, 0.99)).values[0], 8) == F("0.54202593")
    lake = N.from_gymnasium(env, 1)
    limited = N.FiniteHorizonMDP.repeating(lake, 100)
    assert round(N.finite_horizon.solve(limited).values[0, 0], 4) == F("0.7442")
    assert N.solve(lake).values[0] == F(14, 17)


@pytest.mark.parametrize(("length", "actions"), [(1, 2), (6, 2), (4, 3)])
def test_random_actions_rarely_open_the_lock(length, actions):
    lock = examples.combination_lock(length, actions)
    assert N.objective(lock, N.uniform_policy(lock)) == F(1, actions**length)
    assert N.solve(lock).values[0] == 1


@pytest.mark.parametrize("theta", [0, F(1, 3), F(1, 2), 1])
def test_the_cliffs_mean_reward_is_smooth(theta):
    assert N.objective(examples.cliff(), examples.cliff_policy(theta)) == 1 - 2 * theta
