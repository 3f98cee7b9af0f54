"""Operates the real app: window_scenarios.py NAME DATA_DIRECTORY OUTPUT_DIRECTORY LAUNCH_TIME"""

import os
import shutil
import sys
import time
import traceback
from functools import cache
from pathlib import Path

from PySide6.QtCore import QTimer
from window_probes import measure_gaps, measure_sentences, wait_until
lazy from harness import report_figures

from dragoman.cli.main import main
from dragoman.gui.main_window import MainWindow
from dragoman.gui.translate.tab import TranslateTab
lazy from dragoman.core.corpus.corpus import CorpusReadOptions
lazy from dragoman.core.training.options import Budget
lazy from dragoman.gui.train import goals

SCENARIO_NAME, LAUNCH_TIME = sys.argv[1], float(sys.argv[4])
DATA_DIRECTORY, OUTPUT_DIRECTORY = map(Path, sys.argv[2:4])


def read_lines(relative_path: str) -> list[str]:
    return (DATA_DIRECTORY / relative_path).read_text("utf-8").splitlines()


def read_sources(relative_path: str) -> list[str]:
    return list(dict.fromkeys(line.partition("\t")[0] for line in read_lines(relative_path)))


def write_lines(name: str, lines: list[str]) -> Path:
    (path := OUTPUT_DIRECTORY / name).write_text("\n".join(lines), "utf-8")
    return path


def measure_search(tab: TranslateTab, title: str, sentences: list[str]) -> None:
    measure_sentences(tab, f"{title}, greedy", sentences)
    tab.options.beam_actions[4].trigger()
    measure_sentences(tab, f"{title}, beam 4", sentences[::4])
    tab.options.beam_actions[1].trigger()


def measure_document(tab: TranslateTab, title: str, path: Path) -> None:
    with measure_gaps(title):
        tab.documents.add_files([path])
        wait_until(lambda: not tab.documents.is_running)
    next(path.parent.glob(f"{path.stem}.fr{path.suffix}"))  # Raises if nothing was written.


def start_run(window: MainWindow, goal: goals.Goal, path: Path | None, budget: Budget) -> None:
    window.tabs.setCurrentWidget(window.train_tab)
    workspace = window.train_tab.workspace
    page = workspace.show_setup_page(goal)
    if path:
        with measure_gaps(f"Reading {path.name}"):
            languages = ("en", "fr") if goal is goals.ADAPT else None
            page.corpora.set_corpora([CorpusReadOptions((path,), languages=languages)])
            wait_until(lambda: page.corpora.is_ready)
    wait_until(page.start_button.isEnabled)
    page.form.budget.set_budget(budget)
    wait_until(page.start_button.isEnabled)
    page.start_button.click()


def wait_until_run_ended(window: MainWindow) -> None:
    workspace = window.train_tab.workspace
    wait_until(lambda: not (workspace.controller.is_active or workspace.history.is_busy))
    assert not workspace.banner.text(), workspace.banner.text()


def measure_run(
    window: MainWindow, title: str, goal: goals.Goal, path: Path | None, budget: Budget
) -> None:
    start_run(window, goal, path, budget)
    with measure_gaps(title):
        wait_until_run_ended(window)


def run_bundled_scenario(window: MainWindow) -> None:
    """One session, so that the last line's memory follows training, a file and a paste."""
    tab, sentences = window.translate_tab, read_sources("en-fr/train.tsv")
    unseen_sentences, spanish_path = (
        read_sources("en-fr/dev.tsv"),
        DATA_DIRECTORY / "files/spa-eng.zip",
    )
    measure_search(tab, "Bundled model", unseen_sentences[::10])
    measure_run(window, "Textbook run, 100 epochs", goals.STUDY, None, Budget(100, "epochs"))
    start_run(window, goals.FROM_SCRATCH, spanish_path, Budget(60, "steps"))
    with measure_gaps("Standard run, 60 steps"):
        wait_until(lambda: tab.routes.snapshot)
        window.tabs.setCurrentWidget(tab)
        measure_sentences(tab, "Bundled model during that run", unseen_sentences[1::50])
        window.tabs.setCurrentWidget(window.train_tab)
        wait_until_run_ended(window)
    window.tabs.setCurrentWidget(tab)
    lines = sentences[::10]
    measure_document(tab, f"Text file of {len(lines):,} lines", write_lines("lines.txt", lines))
    with measure_gaps("Paste of 1 MB"):
        tab.source.replace_text("\n".join(sentences[::3])[: 10**6])
        wait_until(lambda: tab.is_idle)


def run_pretrained_scenario(window: MainWindow) -> None:
    tab, news_lines = window.translate_tab, read_lines("general/news-dev.tsv")
    sources = read_sources("general/news-dev.tsv")
    measure_search(tab, "t5-small, news", sources[:: len(sources) // 40][:40])  # As t5-sentence.
    for name in ("testWORD_various.docx", "powerpoint_sample.pptx", "tears-of-steel.en.srt"):
        path = OUTPUT_DIRECTORY / f"document{Path(name).suffix}"
        shutil.copyfile(DATA_DIRECTORY / "documents" / name, path)
        measure_document(tab, f"t5-small, {name}", path)
    pairs_path = write_lines("news.tsv", news_lines[100:400])
    measure_run(
        window, "Fine-tuning t5-small, 10 steps", goals.ADAPT, pairs_path, Budget(10, "steps")
    )
    workspace = window.train_tab.workspace
    with measure_gaps("Comparing it with t5-small on the validation pairs"):
        workspace.run_page.comparison_requested.emit(workspace.run_page.run)
        wait_until(lambda: not workspace.evaluation_page.worker.is_busy)
    assert workspace.evaluation_page.has_results


def run_memory_scenario(window: MainWindow) -> None:
    tab = window.translate_tab
    measure_sentences(tab, "Exact matches", read_sources("en-fr/train.tsv")[::1_000])
    measure_sentences(tab, "No exact match", read_sources("en-fr/dev.tsv")[::10])


def run_scenario(window: MainWindow) -> None:
    paint_seconds, tab = time.time() - LAUNCH_TIME, window.translate_tab
    tab.options.pace_actions[0].trigger()
    tab.controller.scheduler.analysis_timer.setInterval(0)  # Only shortens the idle waits.
    tab.source.replace_text("Where is the station?")
    wait_until(tab.output.text)
    translation_seconds = time.time() - LAUNCH_TIME
    wait_until(lambda: tab.is_idle)
    report_figures("Launch", paint_seconds=paint_seconds, translation_seconds=translation_seconds)
    scenarios = {
        "launch": lambda window: None,
        "bundled": run_bundled_scenario,
        "pretrained": run_pretrained_scenario,
        "memory": run_memory_scenario,
    }
    scenarios[SCENARIO_NAME](window)
    window.close()


def run_scenario_or_exit(window: MainWindow) -> None:
    try:
        run_scenario(window)
    except Exception:
        traceback.print_exc()
        os._exit(1)


@cache
def schedule_scenario(window: MainWindow) -> None:
    QTimer.singleShot(0, lambda: run_scenario_or_exit(window))


if __name__ == "__main__":
    MainWindow.paintEvent = lambda window, event: schedule_scenario(window)
    main([])
