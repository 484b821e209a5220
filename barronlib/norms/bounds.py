"""What a norm computation returns."""

from dataclasses import dataclass

__all__ = ["NormBounds"]


@dataclass(frozen=True)
class NormBounds:
    r"""Two proved bounds, ``lower`` :math:`\le \|f\|_{\mathcal B} \le` ``upper`` (EW Section 2.1).

    The proofs are carried out in float64, so they hold up to rounding. ``upper`` is infinite
    when nothing proves that f is a Barron function.

    >>> bl.barron_norm(bl.ShallowNet([1], [1], [-2]))
    NormBounds(lower=3, upper=3)
    """

    lower: float
    upper: float

    def __repr__(self) -> str:
        return f"{type(self).__name__}(lower={self.lower:.6g}, upper={self.upper:.6g})"
