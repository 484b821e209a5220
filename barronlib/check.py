"""One checker for chapters, tests and students.

A check takes the name of a result, prints its verdict, and raises `CheckFailed` unless the claim
holds. It fails on NaN and on empty input. It prints only what repeats from one machine to the
next: with ``varies=True`` its numbers go on a line that starts with ``this run:``, which the
notebook tests do not compare. ``what`` says in a few words what was measured.
"""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, stdtrit

from barronlib.inputs import EPS, Array, as_real, as_scalar

__all__ = ["CheckFailed", "at_least", "at_most", "equal", "mean", "observe", "rate"]

ROUNDING = 4096 * EPS  # what a few thousand floating-point operations can lose
WIDEST_BAND = 0.15


class CheckFailed(AssertionError):
    """The numbers contradict the claim, or cannot test it.

    >>> bl.check.at_most("Claim", 2e-13, 1e-13)
    Traceback (most recent call last):
    barronlib.check.CheckFailed: Claim: FAILS
        2e-13 > 1e-13
    """


def equal(
    name: str,
    a: ArrayLike,
    b: ArrayLike,
    *,
    what: str = "",
    rtol: float = ROUNDING,
    atol: float = 0.0,
    varies: bool = False,
    refute: bool = False,
) -> None:
    """Check the identity a = b, entry by entry.

    Entries may differ by ``rtol`` of their size, plus ``atol``, plus 32 roundings of the largest
    entry. Give ``atol`` when large terms cancel. With ``refute=True`` the check passes only if
    the identity is false.

    >>> bl.check.equal("Pythagoras", np.hypot(3, 4), 5)
    Pythagoras: holds
        both sides are 5, to a relative 9e-13
    """
    left, right = _sides(name, a, b)
    if np.isinf(left).any() or np.isinf(right).any():
        raise CheckFailed(f"{name}: FAILS\n    an infinite value cannot be compared")
    size = np.maximum(np.abs(left), np.abs(right))
    excess = np.abs(left - right) - (_slack(size, rtol, atol) + 32 * EPS * size.max())
    holds = bool(np.all(excess <= 0))
    if holds:
        tolerance = _given(rtol, atol) or f"to a relative {rtol:.1g}"
        largest = right[np.argmax(_settled(np.abs(right)))]
        shown = _digits(largest if abs(largest) > atol else 0)
        numbers = f"both sides are {shown}, {tolerance}"
        if len(left) > 1:
            numbers = f"{len(left)} pairs agree {tolerance}; the largest is {shown}"
    else:
        worst = np.argmax(_settled(excess))
        numbers = _apart(left[worst], "≠", right[worst]) + _among("worst", len(left))
    _conclude(name, what, holds != refute, numbers, varies, refute)


def at_most(
    name: str,
    values: ArrayLike,
    bounds: ArrayLike,
    *,
    what: str = "",
    rtol: float = ROUNDING,
    atol: float = 0.0,
    trivial: float = np.inf,
    varies: bool = False,
    refute: bool = False,
) -> None:
    """Check values ≤ bounds, entry by entry, and show the tightest case.

    A value may pass its bound by ``rtol`` of that bound, plus ``atol``. A bound of ``trivial``
    or more says nothing and is reported as vacuous: pass ``trivial=1`` for a probability. With
    ``refute=True`` the check passes only if some value exceeds its bound.

    >>> bl.check.at_most("Markov", [0.2, 0.1], [0.5, 0.125], trivial=1)
    Markov: holds
        0.1 ≤ 0.125 in the tightest of 2 cases
    >>> bl.check.at_most("Markov", 0.6, 2, trivial=1)
    Markov: vacuous
        0.6 ≤ 2
    """
    _inequality(name, values, bounds, 1, what, rtol, atol, trivial, varies, refute)


def at_least(
    name: str,
    values: ArrayLike,
    bounds: ArrayLike,
    *,
    what: str = "",
    rtol: float = ROUNDING,
    atol: float = 0.0,
    trivial: float = -np.inf,
    varies: bool = False,
    refute: bool = False,
) -> None:
    """Check values ≥ bounds: the mirror image of `at_most`.

    >>> bl.check.at_least("AM-GM", (1 + 4) / 2, np.sqrt(1 * 4))
    AM-GM: holds
        2.5 ≥ 2
    """
    _inequality(name, values, bounds, -1, what, rtol, atol, trivial, varies, refute)


def mean(
    name: str,
    draws: ArrayLike,
    expected: float,
    *,
    what: str = "",
    widest: float | None = None,
    varies: bool = False,
) -> None:
    """Check that independent draws have the expected mean, within about five standard errors.

    A band that would let a wrong mean through is refused. It may reach ``widest``, by default a
    quarter of the expected value.

    >>> bl.check.mean("Fair die", np.random.default_rng(0).integers(1, 7, 1000), 3.5)
    Fair die: holds
        mean 3.6 ± 0.27 of 1000 draws; expected 3.5
    """
    sample, target = _numbers(name, draws).ravel(), as_scalar(expected, "expected")
    if len(sample) < 2 or np.isinf(sample).any():
        raise CheckFailed(f"{name}: FAILS\n    a mean needs two or more finite draws")
    band = _five_standard_errors(sample) + ROUNDING * np.abs(sample).max()
    numbers = f"mean {_digits(sample.mean())} ± {_digits(band, 2)} of {len(sample)} draws"
    numbers += f"; expected {_digits(target)}"
    sharp = band <= (abs(target) / 4 if widest is None else widest)
    numbers += "" if sharp else "; the band is too wide to test this: use more draws"
    _conclude(name, what, sharp and abs(sample.mean() - target) <= band, numbers, varies)


def rate(
    name: str,
    sizes: ArrayLike,
    values: ArrayLike,
    exponent: float,
    *,
    what: str = "",
    side: Literal["both", "at_most", "at_least"] = "both",
    rms: bool = False,
    bias: float = 0.0,
    varies: bool = False,
) -> None:
    """Check that the values behave like ``sizes ** exponent``, by a slope on log-log axes.

    ``values`` has a row for each size and a column for each independent repetition. Rows are
    averaged, as root mean squares if ``rms``, and the band is about five standard errors of the
    slope. One value for each size will do only if nothing is random: the band is then five
    standard errors of the regression. ``bias`` widens it by a known effect of lower-order terms.
    A two-sided check refuses a band wider than 0.15. Where a theorem bounds the slope on one side
    only, say so with ``side``.

    >>> bl.check.rate("Area", [1, 2, 4, 8], [3, 12, 48, 192], 2)
    Area: holds
        slope 2.000 ± 0.000; expected 2
    """
    if side not in ("both", "at_most", "at_least"):
        raise ValueError(f"side must be 'both', 'at_most' or 'at_least', not {side!r}")
    n, table = _numbers(name, sizes).ravel(), np.atleast_1d(_numbers(name, values))
    if table.ndim > 2 or len(table) != len(n) or len(np.unique(n)) < 3:
        raise ValueError(
            f"values needs a row for each of three or more sizes: {len(n)} sizes, {table.shape}"
        )
    power = 2 if rms else 1
    if rms and np.any(table < 0):
        raise ValueError("values must not be negative when rms is set")
    table = table.reshape(len(n), -1) ** power
    means = table.mean(axis=1)
    if not np.all((means > 0) & np.isfinite(means) & (n > 0) & np.isfinite(n)):
        raise CheckFailed(f"{name}: FAILS\n    a rate needs positive, finite sizes and values")

    x, y = np.log(n) - np.log(n).mean(), np.log(means) / power
    leverage = x / (x @ x)
    slope = leverage @ y
    if table.shape[1] > 1:  # the delta method: what each repetition adds to the slope
        band = _five_standard_errors(leverage @ (table / means[:, None]) / power)
    else:
        band = 5 * np.sqrt(np.sum((y - y.mean() - slope * x) ** 2) / (len(n) - 2) / (x @ x))
    band += bias + ROUNDING
    gap = {"both": abs(slope - exponent), "at_most": slope - exponent, "at_least": exponent - slope}
    claim = "expected" if side == "both" else f"expected {side.replace('_', ' ')}"
    numbers = f"slope {round(slope, 9) + 0:.3f} ± {band:.3f}; {claim} {_digits(exponent)}"
    # A wide band must not pass a slope on the wrong side either.
    sharp = band <= WIDEST_BAND or (side != "both" and gap[side] <= 0)
    numbers += "" if sharp else f"; a band wider than {WIDEST_BAND} cannot test this"
    _conclude(name, what, sharp and gap[side] <= band, numbers, varies)


def observe(text: str) -> None:
    """Print one line whose numbers vary between machines. The notebook tests do not compare it.

    >>> bl.check.observe("risk 0.013")
    this run: risk 0.013
    """
    print(f"this run: {text}")


def _inequality(
    name: str,
    values: ArrayLike,
    bounds: ArrayLike,
    sign: int,
    what: str,
    rtol: float,
    atol: float,
    trivial: float,
    varies: bool,
    refute: bool,
) -> None:
    """Check sign * values <= sign * bounds."""
    value, bound = _sides(name, values, bounds)
    if np.isinf(value).any():
        raise CheckFailed(f"{name}: FAILS\n    an infinite value cannot be compared")
    finite = np.where(np.isinf(bound), 0, bound)
    excess = sign * (value - bound)
    broken = excess > _slack(np.abs(finite), rtol, atol)
    useful = sign * bound < sign * trivial
    holds = not broken.any()
    cases = np.flatnonzero(broken if not holds else useful if useful.any() else ~useful)
    scale = np.maximum(np.abs(value), np.abs(finite)) + atol + np.finfo(float).tiny
    with np.errstate(over="ignore"):
        i = cases[np.argmax(np.round(np.clip(excess / scale, -9, 9)[cases], 9))]
    if holds:
        shown = 0 if abs(value[i]) <= atol else value[i]
        numbers = f"{_digits(shown)} {'≤' if sign > 0 else '≥'} {_digits(bound[i])}"
        numbers += _among("tightest", len(value))
        if tolerance := _given(rtol, atol):
            numbers += f", {tolerance}"
        if 0 < useful.sum() < len(value):
            numbers += f"; vacuous in {len(value) - useful.sum()} of them"
    else:
        numbers = _apart(value[i], ">" if sign > 0 else "<", bound[i]) + _among("worst", len(value))
    _conclude(name, what, holds != refute, numbers, varies, refute, vacuous=not useful.any())


def _conclude(
    name: str,
    what: str,
    passed: Any,
    numbers: str,
    varies: bool,
    refute: bool = False,
    vacuous: bool = False,
) -> None:
    subject = f" ({what})" if what else ""
    if not passed:
        cause = "expected a counterexample, but " if refute else ""
        raise CheckFailed(f"{name}: FAILS{subject}\n    {cause}{numbers}")
    verdict = "counterexample" if refute else "vacuous" if vacuous else "holds"
    print(f"{name}: {verdict}{subject}\n    {'this run: ' if varies else ''}{numbers}")


def _numbers(name: str, value: ArrayLike) -> Array:
    array = as_real(value, f"the input of {name}").astype(np.float64)
    if array.size == 0 or np.isnan(array).any():
        raise CheckFailed(f"{name}: FAILS\n    the input {'has NaN' if array.size else 'is empty'}")
    return array


def _sides(name: str, a: ArrayLike, b: ArrayLike) -> tuple[Array, Array]:
    """Pair the entries. A column meets a vector entry by entry, and never as a table."""
    left, right = _numbers(name, a), _numbers(name, b)
    if left.squeeze().shape == right.squeeze().shape:
        return left.ravel(), right.ravel()
    try:
        shape = np.broadcast_shapes(left.shape, right.shape)
    except ValueError:
        shape = None
    if shape not in (left.shape, right.shape):
        raise ValueError(f"{name}: the sides have shapes {left.shape} and {right.shape}")
    left, right = np.broadcast_arrays(left, right)
    return left.ravel(), right.ravel()


def _slack(size: Array, rtol: float, atol: float) -> Array:
    return as_scalar(rtol, "rtol") * size + as_scalar(atol, "atol")


def _given(rtol: float, atol: float) -> str:
    """The tolerances that differ from the default, in words."""
    parts = [f"a relative {rtol:.1g}"] * int(rtol != ROUNDING) + [f"{atol:.1g}"] * int(atol != 0)
    return "to " + " plus ".join(parts) if parts else ""


def _five_standard_errors(sample: Array) -> float:
    """Half the width of Student's interval that misses as rarely as five standard deviations."""
    return float(-stdtrit(len(sample) - 1, ndtr(-5)) * sample.std(ddof=1) / np.sqrt(len(sample)))


def _settled(numbers: Array) -> Array:
    """Drop the last digits, so that rounding cannot decide a tie."""
    return (numbers / float(np.abs(numbers).max() or 1)).round(9)


def _digits(number: float, digits: int = 3) -> str:
    number = float(f"{number:.{max(9, digits)}g}") + 0  # 0.3125 plus or minus a rounding is 0.3125
    return f"{number:.0f}" if 10**digits <= abs(number) < 1e6 else f"{number:.{digits}g}"


def _apart(left: float, symbol: str, right: float) -> str:
    """Show two numbers with enough digits to tell them apart."""
    digits = next((k for k in range(3, 17) if _digits(left, k) != _digits(right, k)), 17)
    return f"{_digits(left, digits)} {symbol} {_digits(right, digits)}"


def _among(adjective: str, cases: int) -> str:
    return f" in the {adjective} of {cases} cases" if cases > 1 else ""
