"""Helpers for tests that train in this process."""

import json

import safetensors
import safetensors.torch

from dragoman.core.corpus.corpus import CorpusReadOptions
from dragoman.core.corpus.loader import STARTER_READ_OPTIONS, read_corpus
from dragoman.core.training.events import MessageLogged, StepCompleted
from dragoman.core.training.options import Budget, TrainingOptions

CORPUS = read_corpus(STARTER_READ_OPTIONS)
SMALL_NETWORK = {"width": 32, "layers": 2}


def create_options(output_path, step_count=2, **options):
    """Options for the fastest kind of run."""
    defaults = {"recipe": "textbook", "decoders": ("v2",), "device": "cpu"}
    return TrainingOptions(output_path, budget=Budget(step_count, "steps"), **defaults | options)


def write_corpus(path, pairs, languages=("en", "fr")):
    path.write_text("".join(f"{source}\t{target}\n" for source, target in pairs), "utf-8")
    return read_corpus(CorpusReadOptions((path,), languages=languages))


def filter_events(event_type, events):
    return [event for event in events if isinstance(event, event_type)]


def join_messages(events):
    return " ".join(message.text for message in filter_events(MessageLogged, events))


def finish_run(run, stop_at_step=None):
    """Returns the last event."""
    for event in run.iterate_events():
        if isinstance(event, StepCompleted) and event.step == stop_at_step:
            run.stop()
    return event


def edit_checkpoint_header(path, edit):
    """Rewrites the checkpoint with `edit(header)` applied in place."""
    with safetensors.safe_open(path, "pt") as file:
        header = json.loads(file.metadata()["dragoman"])
    edit(header)
    tensors = safetensors.torch.load(path.read_bytes())
    safetensors.torch.save_file(tensors, path, {"dragoman": json.dumps(header)})
