"""Scores a model's decoders during a run."""

from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F

from dragoman.core.common.types import SentencePair
from dragoman.core.evaluation.metrics import compute_mean_d2l_bleu, create_metrics, group_references
from dragoman.core.evaluation.results import PairedComparison, SystemOutput
from dragoman.core.evaluation.significance import score_systems
from dragoman.core.inference.translator import Translator
from dragoman.core.models.metadata import Score
from dragoman.core.models.model import Model
from dragoman.core.networks.decoder_variants import get_decoder_names
from dragoman.core.training.batch_iterator import MicroBatch
from dragoman.core.training.events import ValidationCompleted
from dragoman.core.training.recipes import RECIPES
from dragoman.core.training.shard_encoder import MAX_TOKEN_COUNT, group_by_length

_BATCH_TOKEN_COUNT = 768


class Validator:
    def __init__(
        self,
        model: Model,
        pairs: Sequence[SentencePair],
        is_held_out: bool,
        raise_if_cancelled: Callable[[], None],
    ) -> None:
        codec, self._language = model.codec, model.metadata.languages[1]
        self.is_held_out, self._raise_if_cancelled = is_held_out, raise_if_cancelled
        self._reports_d2l_bleu = RECIPES[model.metadata.recipe].reports_d2l_bleu
        self._pairs = [(source, codec.normalize_reference(target)) for source, target in pairs]
        self._sources, self._references = group_references(self._pairs, per_row=True)
        self._metrics = create_metrics(self._references, self._language)
        examples = [
            (source[:MAX_TOKEN_COUNT], target[:MAX_TOKEN_COUNT])
            for source, target in codec.encode_pairs(pairs)
        ]
        self._batches = [
            MicroBatch.from_examples(group, codec.bos_id)
            for group in group_by_length(examples, _BATCH_TOKEN_COUNT)
        ]

    def validate_network(
        self, model: Model, network: str, step: int
    ) -> list[tuple[ValidationCompleted, list[str]]]:
        """The greedy score and the outputs of each decoder that runs `network`."""
        translator = Translator(model, precision="float32")
        loss, results = self._compute_loss(model, network), []
        for decoder in get_decoder_names([network]):
            translations = translator.translate(
                self._sources,
                decoder,
                report_progress=lambda _: self._raise_if_cancelled(),
                join_lines=False,
            )
            outputs = [translation.text for translation in translations]
            bleu, chrf = (
                round(each.corpus_score(outputs, None).score, 2) for each in self._metrics
            )
            score = Score(bleu, chrf, len(outputs), self.is_held_out)
            d2l_bleu = self._compute_d2l_bleu(outputs) if self._reports_d2l_bleu else None
            results.append((ValidationCompleted(decoder, step, loss, score, d2l_bleu), outputs))
        return results

    def compare_outputs(self, baseline: SystemOutput, candidate: SystemOutput) -> PairedComparison:
        evaluation = score_systems(
            [baseline, candidate], baseline.name, self._sources, self._references, self._language
        )
        return evaluation.compare_with_baseline(candidate.name)

    @torch.inference_mode()
    def _compute_loss(self, model: Model, network_name: str) -> float:
        network, loss = model.build_network(network_name), 0.0
        for source, target, labels in self._batches:
            self._raise_if_cancelled()
            loss += F.cross_entropy(network.forward(source, target), labels, reduction="sum").item()
        return loss / sum(len(batch.labels) for batch in self._batches)

    def _compute_d2l_bleu(self, outputs: list[str]) -> float:
        outputs_by_source = dict(zip(self._sources, outputs, strict=True))
        return compute_mean_d2l_bleu(
            [*outputs_by_source.values()], group_references(self._pairs)[1]
        )
