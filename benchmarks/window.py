"""Times the real app through its window. Needs a display, such as `xvfb-run` provides."""

import os
import subprocess
import sys
import time
from copy import replace

from harness import BENCHMARK_DIRECTORY, BenchmarkContext

from dragoman.core.inference.resources.loading import open_user_database
from dragoman.core.inference.resources.memory_store import MemoryStore
from dragoman.core.models.installation import install_model

_LAUNCH_COUNT = 4


def run_scenario(context: BenchmarkContext, name: str) -> None:
    """Runs a function of window_scenarios.py in a new process."""
    script = BENCHMARK_DIRECTORY / "window_scenarios.py"
    arguments = name, context.data_directory, context.temporary_directory, time.time()
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # As in an installed app.
    subprocess.run([sys.executable, script, *map(str, arguments)], env=environment, check=True)


def measure_bundled_model(context: BenchmarkContext) -> None:
    for _ in range(_LAUNCH_COUNT):
        run_scenario(context, "launch")
    run_scenario(context, "bundled")


def measure_pretrained_model(context: BenchmarkContext) -> None:
    install_model("google-t5/t5-small", ("en", "fr"))
    run_scenario(context, "pretrained")


def measure_translation_memory(context: BenchmarkContext) -> None:
    corpus = context.read_corpus("en-fr/train.tsv")
    MemoryStore(open_user_database()).attach_corpus(replace(corpus, languages=("en", "fr")))
    print(f"A memory of {len(corpus.pairs):,} pairs", flush=True)
    run_scenario(context, "memory")


SECTIONS = {
    "window": measure_bundled_model,
    "window-pretrained": measure_pretrained_model,
    "window-memory": measure_translation_memory,
}
