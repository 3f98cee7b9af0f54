"""`dragoman pairs`"""

import sys
from argparse import ArgumentParser, Namespace

from dragoman.cli.arguments import add_corpus_arguments
from dragoman.cli.input_loading import load_corpora
from dragoman.core.training.corpus_merging import merge_corpora


def add_arguments(parser: ArgumentParser) -> None:
    add_corpus_arguments(parser)


def run(arguments: Namespace) -> int:
    pairs = merge_corpora(load_corpora(arguments.data, arguments)).pairs
    sys.stdout.writelines(f"{source}\t{target}\n" for source, target in pairs)
    return 0
