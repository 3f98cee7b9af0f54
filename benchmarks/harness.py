"""What every benchmark section uses: data, peers, a temporary directory and reporting."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dragoman.core.corpus.corpus import Corpus, CorpusReadOptions
from dragoman.core.corpus.loader import read_corpus

BENCHMARK_DIRECTORY = Path(__file__).parent
DRAGOMAN_EXECUTABLE = Path(sys.executable).with_name("dragoman")
# Restricts torch and CTranslate2 to the instructions that most laptops have.
AVX2_ENVIRONMENT = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "FBGEMM_ENABLE_INSTRUCTIONS": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "CT2_FORCE_CPU_ISA": "AVX2",
}


@dataclass(frozen=True)
class BenchmarkContext:
    data_directory: Path  # Holds en-fr/, general/ and files/.
    peer_environment: Path  # Created by `install-peers`.
    temporary_directory: Path

    def get_split_path(self, split: str) -> Path:
        """The English-French `split`: train, dev or test."""
        return self.data_directory / "en-fr" / f"{split}.tsv"

    def read_corpus(self, relative_path: str) -> Corpus:
        return read_corpus(CorpusReadOptions((self.data_directory / relative_path,)))

    def run_peer(self, name: str, *arguments: object, env: dict[str, str] | None = None) -> Any:
        """Runs peers/`name`.py, and returns the JSON that it prints."""
        python = self.peer_environment / "bin" / "python"
        script = BENCHMARK_DIRECTORY / "peers" / f"{name}.py"
        return json.loads(run_command(python, script, *arguments, env=env))

    def evaluate_model(self, model: Path | str, pairs_path: Path | None = None) -> dict[str, Any]:
        """The scores of `model`'s only decoder, by default on the test split."""
        path = pairs_path or self.get_split_path("test")
        arguments = "evaluate", path, "--model", model, "--per-row", "--json"
        [scores] = json.loads(run_command(DRAGOMAN_EXECUTABLE, *arguments))["decoders"].values()
        return scores


def run_command(*command: object, env: dict[str, str] | None = None) -> str:
    """Returns the standard output. Exits if `command` fails."""
    process = subprocess.run(
        list(map(str, command)), env=os.environ | (env or {}), capture_output=True, encoding="utf-8"
    )
    if process.returncode:
        sys.exit(process.stderr)
    return process.stdout


def time_dragoman_command(*arguments: object, env: dict[str, str] | None = None) -> float:
    """The duration in seconds, start-up included."""
    start_time = time.perf_counter()
    run_command(DRAGOMAN_EXECUTABLE, *arguments, env=env)
    return time.perf_counter() - start_time


def report_figures(title: str, **figures: float) -> None:
    formatted = (
        f"{name.replace('_', ' ')} {value:,.{0 if value >= 200 else 2}f}"
        for name, value in figures.items()
    )
    print(f"{title}: {', '.join(formatted)}", flush=True)
