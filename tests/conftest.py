import os
from functools import cache, partial
from pathlib import Path

import pytest
from hypothesis import settings
lazy import model_factories
lazy import torch

from dragoman.cli.main import main
from dragoman.core.networks.decoder_variants import FROM_SCRATCH_DECODERS
from dragoman.core.training.options import Budget, TrainingOptions
lazy from dragoman.core.corpus.loader import STARTER_READ_OPTIONS, read_corpus
lazy from dragoman.core.training.training_run import TrainingRun

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Idle OpenMP threads would spin, and slow down the other test processes.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def session_home(tmp_path_factory):
    """Keeps session-scoped fixtures out of the user's data directory."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DRAGOMAN_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A separate data directory for each test."""
    monkeypatch.setenv("DRAGOMAN_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    return request.param


@pytest.fixture(scope="session")
def real_data():
    """The directory of public corpora, which are not part of the project."""
    directory = Path(__file__).parents[2] / "shared" / "data"
    if not directory.is_dir():
        pytest.skip("needs the public corpora in ../shared/data")
    return directory


@pytest.fixture
def run_cli(capsys):
    """Runs the command line in this process. Returns the exit status, stdout and stderr."""

    def run(*arguments):
        try:
            exit_status = main(list(map(str, arguments)))
        except SystemExit as system_exit:
            exit_status = system_exit.code
        return exit_status, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def train(tmp_path_factory):
    """Trains on `corpus`, by default the starter corpus. Returns the run's events."""

    def run(corpus=None, dev=None, **overrides):
        overrides.setdefault("output_path", tmp_path_factory.mktemp("trained") / "model.dragoman")
        options = TrainingOptions(**{"device": "cpu"} | overrides)
        corpus = corpus or read_corpus(STARTER_READ_OPTIONS)
        return list(TrainingRun(options, corpus, validation_corpus=dev).iterate_events())

    return run


@pytest.fixture(scope="session")
def textbook_path(train):
    decoders = "original", "v1", "v2"
    return train(recipe="textbook", decoders=decoders, budget=Budget(60, "epochs"))[-1].path


@pytest.fixture(scope="session")
def standard_path(train):
    """An undertrained model with all five decoders."""
    budget = Budget(30, "steps")
    return train(decoders=FROM_SCRATCH_DECODERS, budget=budget, size_preset="tiny")[-1].path


@pytest.fixture(scope="session")
def pretrained_model_factory(tmp_path_factory):
    """Returns the directory of a tiny random model of a family. Copy it before changing it."""
    factories = {
        "t5": model_factories.make_t5,
        "gated-t5": partial(model_factories.make_t5, gated=True),
        "marian": model_factories.make_marian,
        "two-vocabulary-marian": partial(model_factories.make_marian, separate=True),
    }
    return cache(lambda family: factories[family](tmp_path_factory.mktemp(family)))
