"""Constrained MDPs: the most reward for a discounted cost c within a budget B."""

from bellcheck.language import (
    ACTION,
    MDP,
    NONNEGATIVE,
    STATE,
    Claim,
    Table,
    Term,
    define,
    distribution,
    equal,
    for_all,
    for_some,
    scalar,
    sum_over,
    table,
)
from bellcheck.library import Theorem
from bellcheck.theorems.notation import M, a, b, gamma, mu, pi, r, s, witness

TOPIC = "constraints"

c, budget = table("c", STATE, ACTION), scalar("B")
lam, rival = scalar(r"\lambda", NONNEGATIVE), scalar(r"\lambda'", NONNEGATIVE)
spent = M.with_reward(c, r"\bar").objective


def _priced(price: Term, mark: str = r"\tilde") -> MDP:
    return M.with_reward(define(f"{mark}{{r}}", (s, a), r(s, a) - price * c(s, a)), mark)


def _lagrangian(acting: Table, price: Term = lam) -> Term:
    return M.objective(acting) + price * (budget - spent(acting))


def _dual(price: Term, mark: str = r"\tilde") -> Term:
    return sum_over(s, mu(s) * _priced(price, mark).optimal_value()(s)) + price * budget


priced = _priced(lam)
chosen, feasible = priced.optimal_policy(), spent(pi) <= budget
dominated = priced.value(pi)(s) <= priced.optimal_value()(s)
attained = equal(priced.value(chosen)(s), priced.optimal_value()(s))
unspent = budget - spent(chosen)
other_dual = _dual(rival, r"\hat")

# With one state, a deterministic policy is one action.
mix, pays, costs = distribution("p", ACTION), table("r", ACTION), table("c", ACTION)
affordable = sum_over(a, mix(a) * costs(a)) <= budget
beaten = (costs(b) > budget) | (pays(b) < sum_over(a, mix(a) * pays(a)))

THEOREMS = [
    Theorem(
        "lagrangian-is-an-mdp",
        TOPIC,
        "At a fixed price λ, the Lagrangian is the objective of an ordinary MDP with the reward "
        "r − λc, plus a constant.",
        equal(_lagrangian(pi), priced.objective(pi) + lam * budget),
        [equal(_lagrangian(pi), priced.objective(pi) + lam * budget / (1 - gamma))],
    ),
    Theorem(
        "constrained-weak-duality",
        TOPIC,
        "At any price, that MDP's optimum bounds what a policy within the budget can earn.",
        Claim(
            M.objective(pi) <= _dual(lam),
            [feasible],
            steps=[dominated, _lagrangian(pi) <= _dual(lam)],
        ),
        [M.objective(pi) <= _dual(lam)],
    ),
    Theorem(
        "complementary-slackness",
        TOPIC,
        "The best policy at a price trails any policy within the budget by at most the price of "
        "what it leaves unspent. So if it spends the budget exactly, it is optimal.",
        Claim(
            M.objective(pi) <= M.objective(chosen) + lam * unspent,
            [feasible],
            steps=[dominated, attained, _lagrangian(pi) <= _lagrangian(chosen)],
        ),
        [Claim(M.objective(pi) <= M.objective(chosen), [feasible])],
    ),
    Theorem(
        "unspent-budget-is-a-subgradient",
        TOPIC,
        "The dual is convex in the price, with the unspent budget as a subgradient. So dual "
        "descent raises the price while the policy overspends.",
        Claim(
            other_dual >= _dual(lam) + (rival - lam) * unspent,
            steps=[
                attained,
                _priced(rival, r"\hat").value(chosen)(s)
                <= _priced(rival, r"\hat").optimal_value()(s),
                equal(_dual(lam), _lagrangian(chosen)),
                other_dual >= _lagrangian(chosen, rival),
            ],
        ),
        [other_dual >= _dual(lam) - (rival - lam) * unspent],
    ),
    Theorem(
        "constraints-can-need-randomness",
        TOPIC,
        "Already with one state, a mix of actions within the budget can beat every single action "
        "that is within it.",
        witness(for_all(b, beaten), affordable),
        [Claim(for_some(b, ~beaten), [affordable])],
    ),
]
