"""The hyperparameters that a user can override, by their `--set` keys."""

from dataclasses import dataclass

from dragoman.core.common.errors import DragomanError


@dataclass(frozen=True)
class Hyperparameter:
    key: str
    label: str
    description: str
    minimum: float
    maximum: float

    @property
    def is_integer(self) -> bool:
        return isinstance(self.maximum, int)

    def validate_value(self, value: float) -> float:
        """Returns `value` as this hyperparameter's type."""
        if not self.minimum <= value <= self.maximum or (self.is_integer and value % 1):
            kind = "an integer" if self.is_integer else "a number"
            raise DragomanError(
                f"{self.key} must be {kind} from {self.minimum:g} to {self.maximum:g}, "
                f"got {value:g}."
            )
        return int(value) if self.is_integer else float(value)


HYPERPARAMETERS = {
    row[0]: Hyperparameter(*row)
    for row in (
        ("width", "Width", "Size of the embeddings and hidden states", 8, 1_024),
        ("layers", "Layers", "Layers in the encoder, and in the decoder", 1, 12),
        ("heads", "Heads", "Attention heads in each Transformer layer", 1, 32),
        ("batch_size", "Batch size", "Sentence pairs per step", 1, 16_384),
        ("dropout", "Dropout", "Probability of zeroing an activation", 0.0, 0.9),
        ("learning_rate", "Learning rate", "Peak learning rate", 1e-9, 1e3),
        ("vocabulary", "Vocabulary", "Subwords shared by both languages", 300, 64_000),
        ("batch_tokens", "Batch tokens", "Target tokens per step", 64, 131_072),
        ("micro_batches", "Micro-batches", "Length-sorted parts of each step", 1, 64),
        ("encoder_layers", "Encoder layers", "Layers in the Transformer's encoder", 1, 12),
        ("decoder_layers", "Decoder layers", "Layers in the Transformer's decoder", 1, 12),
        ("feed_forward", "Feed-forward size", "Inner size of a feed-forward block", 8, 8_192),
        ("label_smoothing", "Label smoothing", "Probability spread over all tokens", 0.0, 0.9),
        ("weight_decay", "Weight decay", "Decoupled weight decay", 0.0, 1.0),
        ("warmup_steps", "Warm-up steps", "Steps until the peak learning rate", 1, 100_000),
    )
}
ARCHITECTURE_KEYS = ("width", "layers")
TRANSFORMER_KEYS = ("heads", "encoder_layers", "decoder_layers", "feed_forward")


def get_hyperparameter(key: str) -> Hyperparameter:
    if key not in HYPERPARAMETERS:
        raise DragomanError(f"Unknown setting {key!r}. Choose from: {', '.join(HYPERPARAMETERS)}.")
    return HYPERPARAMETERS[key]


def parse_override(assignment: str) -> tuple[str, float]:
    """Parses `KEY=VALUE`. Hyphens in the key are read as underscores."""
    key, _, text = assignment.partition("=")
    hyperparameter = get_hyperparameter(key.strip().lower().replace("-", "_"))
    try:
        return hyperparameter.key, hyperparameter.validate_value(float(text))
    except ValueError:
        raise DragomanError(f"Expected {hyperparameter.key}=NUMBER, got {assignment!r}.") from None
