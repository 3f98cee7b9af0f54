"""Tiny random models in their publishers' layouts."""

import io
import json
import warnings
from copy import replace
from functools import cache

import sentencepiece
import torch
lazy import transformers

from dragoman.core.corpus.loader import STARTER_READ_OPTIONS, read_corpus
from dragoman.core.models.registry import import_model
from dragoman.core.models.serialization import load_model, save_model

_NUMBER_LINES = [f"{number} {number} |" for number in (*range(10), 37, 43, 47, 53, 57, 63)] * 40


@cache
def _train_sentencepiece(columns, **special_ids):
    """Like T5, the vocabulary lacks some French letters."""
    texts = [pair[column] for pair in read_corpus(STARTER_READ_OPTIONS).pairs for column in columns]
    texts = [text for text in texts if not set(text) & set("ÇÀÊœï")]
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*texts, *_NUMBER_LINES, "translate English to French: German"]),
        model_writer=model,
        vocab_size=500,
        character_coverage=1.0,
        num_threads=1,
        minloglevel=2,
        **special_ids,
    )
    return model.getvalue()


def _build_random_model(model_class, config):
    """Perturbs every weight, including biases and norms, so that each affects the output."""
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = model_class(config)
        for name, weight in model.state_dict().items():
            if "embed_positions" not in name:
                weight += 0.1 * torch.randn_like(weight)
    return model


def make_t5(directory, gated=False):
    """T5 1.0 or, if `gated`, T5 1.1 with only tokenizer.json."""
    sizes = {"d_model": 32, "d_kv": 6, "d_ff": 48, "num_heads": 4, "num_layers": 2}
    config = transformers.T5Config(
        vocab_size=512,
        decoder_start_token_id=0,
        relative_attention_num_buckets=8,
        relative_attention_max_distance=20,
        feed_forward_proj="gated-gelu" if gated else "relu",
        tie_word_embeddings=not gated,
        task_specific_params={"translation_en_to_fr": {}, "translation_en_to_de": {}},
        **sizes,
    )
    model = _build_random_model(transformers.T5ForConditionalGeneration, config)
    model.shared.weight.data *= 0.1  # Otherwise each token would predict itself.
    if gated:
        model.lm_head.weight = torch.nn.Parameter(model.shared.weight.data.roll(1, 0))
    model.save_pretrained(directory)
    pieces = _train_sentencepiece((0, 1), pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    (directory / "spiece.model").write_bytes(pieces)
    processor = sentencepiece.SentencePieceProcessor(model_proto=pieces)
    vocab = [(processor.id_to_piece(i), processor.get_score(i)) for i in range(len(processor))]
    transformers.T5Tokenizer(vocab=vocab, extra_ids=4).save_pretrained(directory)
    if gated:
        (directory / "spiece.model").unlink()
    return directory


def make_marian(directory, separate=False, tags=()):
    """Like OPUS-MT: pickled weights, EOS at index 0, and a final padding token that is also BOS."""
    directory.mkdir(exist_ok=True)
    sides = []
    for column, side in enumerate(("source", "target")):
        (directory / f"{side}.spm").write_bytes(pieces := _train_sentencepiece((column,)))
        processor = sentencepiece.SentencePieceProcessor(model_proto=pieces)
        sides.append({processor.id_to_piece(i) for i in range(3, len(processor))})
    files = {"vocab.json": sides[0] | sides[1]}
    if separate:
        files = {"vocab.json": sides[0], "target_vocab.json": sides[1]}
    for name, pieces in files.items():
        vocabulary = ["</s>", "<unk>", *sorted(pieces), *tags, "<pad>"]
        (directory / name).write_text(json.dumps({piece: i for i, piece in enumerate(vocabulary)}))
    settings = {"source_lang": "en", "target_lang": "ROMANCE" if tags else "fr"}
    (directory / "tokenizer_config.json").write_text(
        json.dumps(settings | {"separate_vocabs": separate})
    )
    pad = len(vocabulary) - 1
    stack = {"layers": 2, "attention_heads": 4, "ffn_dim": 48}
    config = transformers.MarianConfig(
        vocab_size=len(vocabulary),
        d_model=32,
        pad_token_id=pad,
        decoder_start_token_id=pad,
        activation_function="swish",
        scale_embedding=True,
        share_encoder_decoder_embeddings=not separate,
        init_std=0.2,
        **{f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in stack.items()},
    )
    settings = config.to_diff_dict()
    if not separate:  # Most published configurations predate these keys, and have obsolete ones.
        for key in (
            "share_encoder_decoder_embeddings",
            "decoder_vocab_size",
            "tie_word_embeddings",
        ):
            del settings[key]
        settings |= {"bad_words_ids": [[pad]], "num_beams": 4, "static_position_embeddings": True}
    (directory / "config.json").write_text(json.dumps(settings))
    weights = _build_random_model(transformers.MarianMTModel, config).state_dict()
    torch.save(weights, directory / "pytorch_model.bin")
    return directory


def load_with_transformers(directory):
    """The reference implementation's tokenizer and model."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")
        tokenizer = transformers.AutoTokenizer.from_pretrained(directory)
    model, report = transformers.AutoModelForSeq2SeqLM.from_pretrained(
        directory, output_loading_info=True, attn_implementation="eager"
    )
    assert not report["missing_keys"]
    assert not report["unexpected_keys"]
    return tokenizer, model.eval()


def import_relabelled_model(path, languages, directory):
    """Installs a copy of the model at `path` that claims to translate `languages`."""
    model, copy_path = load_model(path), directory / f"{'-'.join(languages)}.dragoman"
    save_model(replace(model, metadata=replace(model.metadata, languages=languages)), copy_path)
    return import_model(copy_path)
