from fractions import Fraction

from bellcheck.audit.checking import checked, is_loose, is_sound
from bellcheck.findings import Verdict
from bellcheck.language import ACTION, STATE, Claim, max_over, policy, variables
from bellcheck.refuter import verdicts

(s,), (a,) = variables("s", STATE), variables("a", ACTION)
likeliest = max_over(a, policy(r"\kappa")(s, a))


def test_a_failure_is_replayed_only_once_it_is_shown(monkeypatch):
    replayed, replay = [], verdicts.replay
    monkeypatch.setattr(verdicts, "replay", lambda *args: replayed.append(args) or replay(*args))
    claim = Claim(likeliest <= Fraction(7, 8))
    assert not is_sound(claim)
    assert not replayed
    assert checked(claim).verdict is Verdict.REFUTED
    assert len(replayed) == 1


def test_a_claim_that_fails_only_when_large_is_not_sound():
    assert not is_sound(Claim(likeliest >= Fraction(1, 10)))
    assert is_sound(Claim(likeliest >= 0))


def test_a_bound_is_loose_if_it_fails_or_leaves_a_gap():
    bounds = [Claim(likeliest <= limit) for limit in (Fraction(1, 2), 1, 2)]
    assert list(map(is_loose, bounds)) == [True, False, True]
