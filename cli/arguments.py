"""Arguments that several commands share."""

import math
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dragoman.core.common.character_encoding import normalize_encoding
from dragoman.core.common.errors import DragomanError
from dragoman.core.networks.decoder_variants import DECODER_VARIANTS


def add_corpus_arguments(parser: ArgumentParser, optional: bool = False) -> None:
    add = parser.add_argument
    data_help = "a file of pairs, or two aligned files" + "; default: the starter corpus" * optional
    add("data", type=Path, nargs="*" if optional else "+", metavar="DATA", help=data_help)
    add("--part", metavar="NAME", help="the sheet or archive member to read")
    add(
        "--columns",
        type=create_number_parser(int, 1),
        nargs=2,
        metavar=("I", "J"),
        help="the source and target columns, counted from 1",
    )
    add("--swap", action="store_true", help="exchange source and target")
    add_languages_argument(parser)
    add_encoding_argument(parser)


def add_model_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", help="a file, a directory or a Hugging Face name; default: the bundled model")
    add("--beam", type=create_number_parser(int, 1), default=1, metavar="N", help="default: greedy")


def add_decoder_argument(parser: ArgumentParser, help: str, **kwargs: Any) -> None:
    names = ", ".join(DECODER_VARIANTS)
    parser.add_argument(
        "--decoder", choices=DECODER_VARIANTS, metavar="NAME", help=f"{names}: {help}", **kwargs
    )


def add_languages_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--languages", nargs=2, metavar=("SRC", "TGT"), help="codes or names")


def add_encoding_argument(parser: ArgumentParser) -> None:
    encoding_help = "the input's character encoding, such as cp1252; default: detected"
    parser.add_argument("--encoding", type=_parse_encoding, metavar="NAME", help=encoding_help)


def create_number_parser(
    number_type: Callable[[str], float], minimum: float
) -> Callable[[str], float]:
    def parse_number(text: str) -> float:
        try:
            value = number_type(text)
        except ValueError:
            value = math.nan
        if not minimum <= value < math.inf:
            description = "an integer" if number_type is int else "a number"
            raise ArgumentTypeError(f"{text} is not {description} of at least {minimum:g}")
        return value

    return parse_number


def _parse_encoding(name: str) -> str:
    try:
        return normalize_encoding(name)
    except DragomanError as error:
        raise ArgumentTypeError(str(error).removesuffix(".")) from None
