"""The range and tick positions of a chart axis."""

import math
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Axis:
    minimum: float
    maximum: float
    ticks: tuple[float, ...]
    is_logarithmic: bool = False

    @classmethod
    def create_linear(cls, minimum: float, maximum: float, max_interval_count: int) -> Self:
        """Extends the range to multiples of a tick interval of 1, 2 or 5 times a power of ten."""
        if math.isclose(minimum, maximum, abs_tol=1e-9):
            maximum = minimum + max(abs(minimum) / 10, 1)
        min_interval = (maximum - minimum) / max(max_interval_count, 1)
        magnitude = 10 ** math.floor(math.log10(min_interval))
        interval = next(m * magnitude for m in (1, 2, 5, 10, 20) if m * magnitude >= min_interval)
        indices = range(math.floor(minimum / interval), math.ceil(maximum / interval) + 1)
        ticks = tuple(index * interval for index in indices)
        return cls(ticks[0], ticks[-1], ticks)

    @classmethod
    def create_logarithmic(cls, minimum: float, maximum: float) -> Self:
        """Requires `minimum` > 0."""
        exponents = range(math.floor(math.log10(minimum)) - 1, math.ceil(math.log10(maximum)) + 2)
        mantissas = (1, 2, 5) if maximum / minimum < 30 else (1,)
        values = [mantissa * 10.0**exponent for exponent in exponents for mantissa in mantissas]
        low = max(value for value in values if value <= minimum)
        high = min(value for value in values if value >= maximum and value > low)
        return cls(low, high, tuple(value for value in values if low <= value <= high), True)

    def normalize(self, value: float) -> float:
        """Maps `minimum` to 0 and `maximum` to 1."""
        if self.is_logarithmic:
            ratio = max(value / self.minimum, 1)
            return math.log(ratio) / math.log(self.maximum / self.minimum)
        return (value - self.minimum) / (self.maximum - self.minimum)


def format_value(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1_000 else f"{value:.4g}"
