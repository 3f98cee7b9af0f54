"""The command line parser. Each command's module has `add_arguments` and `run`."""

import argparse
from importlib import import_module
from typing import NoReturn
lazy from importlib.metadata import version

_COMMAND_SUMMARIES = {
    "translate": "translate text or a document",
    "models": "list, search, install or remove models",
    "train": "train a model on sentence pairs",
    "evaluate": "score and compare models and decoders on sentence pairs",
    "runs": "list training runs",
    "pairs": "print the pairs as read: source, tab, target",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


class _VersionAction(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(f"dragoman {version('dragoman')}")
        parser.exit()


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    """Imports only the module of the named command, and sets `run` to its entry point."""
    parser = _Parser(
        prog="dragoman",
        description="A translator that you can train yourself. With no command, opens the window.",
    )
    parser.add_argument(
        "--version", action=_VersionAction, nargs=0, help="show the version and exit"
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in _COMMAND_SUMMARIES.items():
        command_parser = commands.add_parser(name, help=summary, description=summary)
        if arguments[:1] == [name]:
            module = import_module(f"dragoman.cli.{name}")
            module.add_arguments(command_parser)
            command_parser.set_defaults(run=module.run)
    return parser.parse_args(arguments)
