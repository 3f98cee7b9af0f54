"""Converts the records of runs into chart series."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtGui import QColor

from dragoman.core.networks.decoder_variants import DECODER_VARIANTS
from dragoman.core.training.events import ValidationCompleted
from dragoman.core.training.run_store import StoredRun
from dragoman.gui import theme
from dragoman.gui.plots.line_chart import Series
from dragoman.gui.train.formatting import format_network_label

type Points = list[tuple[float, float]]
type PointReader = Callable[[StoredRun], dict[str, Points]]  # By decoder or network.

_RUN_HUE_OFFSET_DEGREES = 137  # The golden angle keeps any number of hues apart.


def read_training_loss(run: StoredRun) -> dict[str, Points]:
    history = run.metadata.loss_history
    networks = history[0].losses if history else {}
    return {name: [(point.step, point.losses[name]) for point in history] for name in networks}


def create_validation_reader(
    get_value: Callable[[ValidationCompleted], float | None],
) -> PointReader:
    """`get_value` returns None for a result that is not to be plotted."""

    def read_points(run: StoredRun) -> dict[str, Points]:
        points: dict[str, Points] = {}
        for result in run.metadata.validation_results:
            if (value := get_value(result)) is not None:
                points.setdefault(result.decoder, []).append((result.step, value))
        return points

    return read_points


def create_decoder_series(decoder: str, points: Points, label: str = "") -> Series:
    """A decoder has the same color and marker in every chart."""
    return Series(
        label or DECODER_VARIANTS[decoder].label,
        [x for x, _ in points],
        [y for _, y in points],
        theme.get_decoder_color(decoder),
        marker_index=list(DECODER_VARIANTS).index(decoder),
    )


def create_run_series(
    runs: Sequence[StoredRun], read_points: PointReader, is_per_network: bool, by_epoch: bool
) -> tuple[list[Series], list[Series]]:
    """Returns the series and their legend.

    Overlaid runs differ in marker, and in dash pattern or, with only one decoder, in hue.
    """
    points_by_run = [read_points(run) for run in runs]
    decoder_styles = {
        name: create_decoder_series(name, [], format_network_label(name) if is_per_network else "")
        for name in DECODER_VARIANTS
        if any(name in points for points in points_by_run)
    }
    all_series = []
    for index, (run, points) in enumerate(zip(runs, points_by_run, strict=True)):
        history = run.metadata.loss_history
        x_scale = history[-1].epoch / history[-1].step if by_epoch and history else 1
        for name in filter(points.__contains__, decoder_styles):
            series = replace(
                decoder_styles[name],
                x_values=[step * x_scale for step, _ in points[name]],
                y_values=[value for _, value in points[name]],
            )
            if len(runs) > 1 and len(decoder_styles) == 1:
                color = _rotate_hue(series.color, index * _RUN_HUE_OFFSET_DEGREES)
                series = replace(series, label=run.name, color=color, marker_index=index)
            elif len(runs) > 1:
                label = f"{run.name}: {series.label}"
                series = replace(series, label=label, marker_index=index, dash_index=index)
            all_series.append(series)
    if len(runs) == 1 or len(decoder_styles) == 1:
        return all_series, all_series
    neutral_color = QColor(theme.get_colors().secondary_text)
    run_styles = [Series(run.name, [], [], neutral_color, i, i) for i, run in enumerate(runs)]
    decoder_legend = [replace(style, marker_index=None) for style in decoder_styles.values()]
    return all_series, [*run_styles, *decoder_legend]


def _rotate_hue(color: QColor, degrees: int) -> QColor:
    return QColor.fromHsv((color.hue() + degrees) % 360, color.saturation(), color.value())
