"""The three reasons to start a run. Each has its own setup page and stored settings."""

from dataclasses import dataclass

from dragoman.core.training.options import TrainingOptions


@dataclass(frozen=True)
class Goal:
    key: str  # Part of the keys in settings.ini.
    recipe: str | None  # None if the run fine-tunes a base model, which determines the recipe.
    icon: str
    title: str
    summary: str
    details: tuple[str, ...]


STUDY = Goal(
    "study",
    "textbook",
    "lesson",
    "Study the textbook",
    "Train the tiny models of Dive into Deep Learning, and watch the book’s decoder stutter.",
    ("About a minute", "No download or files needed", "Comes with a lesson"),
)
ADAPT = Goal(
    "adapt",
    None,
    "fine-tune",
    "Adapt a model to my translations",
    "Teach a model your terms and style, then see whether it really got better.",
    ("A few minutes", "A few hundred pairs or more", "Your files stay on this computer"),
)
FROM_SCRATCH = Goal(
    "scratch",
    "standard",
    "train",
    "Train from scratch",
    "Build a small translator of your own, for any two languages.",
    ("Minutes to hours", "Best with 20,000 pairs or more", "Your files, or a public corpus"),
)
GOALS = (STUDY, ADAPT, FROM_SCRATCH)


def get_goal(options: TrainingOptions) -> Goal:
    if options.base_model_path:
        return ADAPT
    return STUDY if options.recipe == STUDY.recipe else FROM_SCRATCH
