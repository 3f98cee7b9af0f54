"""Estimates the remaining time of a translation."""

_MIN_ELAPSED_SECONDS = 2.0


class TimeEstimator:
    """Measures from the first report, so that the loading of the model does not count."""

    def __init__(self) -> None:
        self._first_report: tuple[float, float] | None = None

    def estimate_remaining_seconds(self, fraction: float, current_time: float) -> float | None:
        self._first_report = self._first_report or (fraction, current_time)
        first_fraction, first_time = self._first_report
        elapsed_seconds = current_time - first_time
        if elapsed_seconds < _MIN_ELAPSED_SECONDS or fraction <= first_fraction:
            return None
        return elapsed_seconds * (1 - fraction) / (fraction - first_fraction)


def format_remaining_time(seconds: float) -> str:
    if seconds < 55:
        return f"about {max(5, 5 * round(seconds / 5))} s left"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"about {hours} h {minutes} min left" if hours else f"about {minutes} min left"
