"""Trains Joey NMT: joey.py TRAIN_TSV UPDATES [TEST_TSV]"""

import json
import sys
import tempfile
import time
from pathlib import Path

import sacrebleu
import sentencepiece
from joeynmt.config import parse_global_args, set_validation_args
from joeynmt.prediction import predict, prepare
from joeynmt.training import TrainManager

# sentencepiece 0.2.3 lacks this call. It would change nothing here: every piece is in use.
sentencepiece.SentencePieceProcessor.SetVocabulary = lambda *_: None


def write_sides(pairs_path: str, stem: Path) -> list[tuple[str, ...]]:
    rows = [line.split("\t") for line in Path(pairs_path).read_text("utf-8").splitlines()]
    sides = list(zip(*rows, strict=True))
    for language, side in zip(("en", "fr"), sides, strict=True):
        stem.with_suffix(f".{language}").write_text("\n".join(side) + "\n", "utf-8")
    return sides


def create_stack_config(layer_count: int) -> dict:
    embeddings = {"embedding_dim": 256, "scale": True, "dropout": 0.0}
    shape = {"num_layers": layer_count, "num_heads": 4, "hidden_size": 256, "ff_size": 768}
    return shape | {
        "type": "transformer",
        "layer_norm": "pre",
        "dropout": 0.1,
        "embeddings": embeddings,
    }


def create_config(directory: Path, update_count: int) -> dict:
    side = {
        "level": "bpe",
        "voc_file": str(directory / "pieces.txt"),
        "tokenizer_type": "sentencepiece",
        "tokenizer_cfg": {"model_file": str(directory / "pieces.model")},
    }
    return {
        "name": "peer",
        "model_dir": str(directory / "model"),
        "use_cuda": False,
        "data": {
            "train": str(directory / "train"),
            "dev": str(directory / "test"),
            "src": side | {"lang": "en"},
            "trg": side | {"lang": "fr"},
        },
        "testing": {"batch_size": 128, "beam_size": 1, "max_output_length": 80},
        "training": {
            "optimizer": "adamw",
            "adam_betas": [0.9, 0.98],
            "learning_rate": 0.002,
            "learning_rate_min": 1e-8,
            "scheduling": "warmupinversesquareroot",
            "learning_rate_warmup": 300,
            "label_smoothing": 0.1,
            "normalization": "tokens",
            "batch_type": "token",
            "batch_size": 2048,
            "updates": update_count,
            "epochs": 100,
            "validation_freq": 10**6,
        },
        "model": {
            "initializer": "xavier_uniform",
            "tied_embeddings": True,
            "tied_softmax": True,
            "encoder": create_stack_config(3),
            "decoder": create_stack_config(1),
        },
    }


with tempfile.TemporaryDirectory() as name:
    directory, (train, update_count, *test) = Path(name), sys.argv[1:]
    (directory / "model").mkdir()
    write_sides(train, directory / "train")
    _, references = write_sides(test[0] if test else train, directory / "test")
    sentencepiece.SentencePieceTrainer.train(
        input=[directory / "train.en", directory / "train.fr"],
        model_prefix=directory / "pieces",
        model_type="bpe",
        vocab_size=4_000,
        character_coverage=1.0,
        minloglevel=2,
    )
    pieces = [line.split("\t")[0] for line in (directory / "pieces.vocab").read_text().splitlines()]
    (directory / "pieces.txt").write_text("\n".join(pieces[3:]))
    args = parse_global_args(create_config(directory, int(update_count)))
    model, train_data, test_data, _ = prepare(args, rank=0, mode="train")
    test_args = set_validation_args(args.test)
    device_arguments = {"device": args.device, "n_gpu": 0, "autocast": args.autocast}
    trainer = TrainManager(
        model=model,
        model_dir=args.model_dir,
        rank=0,
        train_args=args.train,
        dev_args=test_args,
        **device_arguments,
    )
    start_time = time.perf_counter()
    trainer.train_and_validate(train_data, test_data)
    seconds = time.perf_counter() - start_time
    result = {"seconds": seconds, "tokens_per_second": trainer.stats.total_tokens / seconds}
    if test:
        outputs = predict(model, test_data, args=test_args, **device_arguments)[2]
        result["bleu"] = sacrebleu.corpus_bleu(outputs, [references]).score
print(json.dumps(result))
