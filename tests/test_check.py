import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from barronlib import check
from barronlib.check import CheckFailed

SIZES = np.array([4, 16, 64, 256])


@given(st.floats(1e-200, 1e200))
def test_no_tolerance_swallows_a_small_bound(scale):
    check.at_most("claim", scale * (1 + 1e-15), scale)
    for fails in (check.at_most, check.equal):
        with pytest.raises(CheckFailed):
            fails("claim", 2 * scale, scale)
    with pytest.raises(CheckFailed):
        check.at_least("claim", scale, 2 * scale)


@pytest.mark.parametrize("compare", [check.at_most, check.equal])
def test_a_large_entry_does_not_hide_a_small_one(compare):
    with pytest.raises(CheckFailed, match="2e-13"):
        compare("claim", [1, 2e-13], [1, 1e-13])


@pytest.mark.parametrize("bad", [[], [np.nan], [1, np.nan], [np.inf, 1]])
@pytest.mark.parametrize("refute", [False, True])
@pytest.mark.parametrize("compare", [check.equal, check.at_most, check.at_least])
def test_nan_infinity_and_nothing_fail(compare, bad, refute):
    with pytest.raises(CheckFailed):
        compare("claim", bad, 1, refute=refute)


def test_a_column_meets_a_vector_entry_by_entry():
    check.equal("claim", [[1], [2]], [1, 2])
    with pytest.raises(ValueError, match="shapes"):
        check.at_most("claim", [[1], [2]], [3, 4, 5])


def test_an_identity_prints_the_same_whatever_the_rounding(capsys):
    printed = set()
    for residual in (-1e-16, 0, 2e-16):
        check.equal("claim", [0.3125 + residual, residual], [0.3125 - residual, 0])
        printed.add(capsys.readouterr().out)
    assert len(printed) == 1


def test_every_tolerance_that_was_given_is_shown(capsys):
    check.equal("claim", 1000, 1001, rtol=0.01, atol=1e-12)
    check.at_most("claim", 1e-3, 0, atol=1e-2)
    shown = capsys.readouterr().out
    assert "to a relative 0.01 plus 1e-12" in shown and "0 ≤ 0, to 0.01" in shown


def test_vacuous_bounds_say_so_and_can_still_fail(capsys):
    check.at_most("claim", [0.1, 0.2], [1, np.inf], trivial=1)
    check.at_most("claim", [0.9, 0.2], [1, 0.5], trivial=1)
    assert capsys.readouterr().out.splitlines()[::2] == ["claim: vacuous", "claim: holds"]
    with pytest.raises(CheckFailed):
        check.at_most("claim", 3, 2, trivial=1)


def test_varying_numbers_are_marked_and_the_verdict_is_not(capsys):
    check.at_most("claim", 1, 2, varies=True, what="risk")
    assert capsys.readouterr().out == "claim: holds (risk)\n    this run: 1 ≤ 2\n"


def test_refuting_needs_a_counterexample(capsys):
    check.at_most("claim", [1, 3], 2, refute=True)
    assert capsys.readouterr().out.startswith("claim: counterexample\n    3 > 2")
    with pytest.raises(CheckFailed, match="expected a counterexample"):
        check.equal("claim", 2, 2, refute=True)


def test_random_checks_raise_no_false_alarm_and_see_a_wrong_claim():
    rng = np.random.default_rng(0)
    for _ in range(1000):
        errors = np.sqrt(rng.exponential(size=(4, 100)) / SIZES[:, None])
        check.rate("claim", SIZES, errors, -0.5, rms=True)
        check.mean("claim", SIZES[:, None] * errors**2, 1, widest=0.4)
    with pytest.raises(CheckFailed):
        check.rate("claim", SIZES, errors, -0.7, rms=True)
    with pytest.raises(CheckFailed):
        check.mean("claim", SIZES[:, None] * errors**2, 1.6)


def test_wide_bands_are_refused():
    noise = np.random.default_rng(0).exponential(size=(4, 3))
    with pytest.raises(CheckFailed, match=r"wider than 0\.15"):
        check.rate("claim", SIZES, noise / SIZES[:, None], -1)
    with pytest.raises(CheckFailed, match=r"wider than 0\.15"):
        check.rate("claim", SIZES, noise, -1, side="at_most")
    with pytest.raises(CheckFailed, match="too wide"):
        check.mean("claim", noise, 1)


def test_a_one_sided_rate_accepts_only_its_side():
    check.rate("claim", SIZES, 1 / SIZES, -0.5, side="at_most")
    for side in ("both", "at_least"):
        with pytest.raises(CheckFailed):
            check.rate("claim", SIZES, 1 / SIZES, -0.5, side=side)
