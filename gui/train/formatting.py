"""Display strings that several pages of the Train tab share."""

from dragoman.core.networks.decoder_variants import DECODER_VARIANTS, get_decoder_names
from dragoman.core.training.run_store import StoredRun

SEPARATOR = "  ·  "


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


def format_network_label(network: str) -> str:
    """Names every decoder that uses the network's weights, as in "Original and V2"."""
    return " and ".join(DECODER_VARIANTS[name].label for name in get_decoder_names([network]))


def format_setting_value(value: str | float | None) -> str:
    """Uses no digit grouping, so that a number can be typed back into a field."""
    if value is None:
        return "–"
    return (
        f"{value:.4g}"
        if isinstance(value, float) and not value.is_integer()
        else str(value).removesuffix(".0")
    )


def format_run_status(run: StoredRun) -> str:
    progress = f"{int(100 * run.metadata.progress_fraction)}%"
    return {
        "running": f"Training, {progress}",
        "stopped": f"Stopped at {progress}",
        "failed": "Failed",
        "finished": f"{run.started_at.astimezone():%d %b %H:%M}",
    }[run.status]
