"""`dragoman models`: list, search, install and remove models."""

from argparse import ArgumentParser, Namespace

from dragoman.cli.progress_output import open_progress_bar, print_message
from dragoman.core.common.errors import DragomanError
from dragoman.core.models import registry
from dragoman.core.models.catalog import format_size
from dragoman.core.models.download_offers import (
    find_download_offer,
    install_route,
    list_route_candidates,
)
from dragoman.core.models.installation import install_model
from dragoman.core.models.metadata import format_direction


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    parsers = {}
    for name, function, summary in (
        ("list", _list_models, "print each installed model: name, directions, size and path"),
        ("search", _search_catalog, "print the catalog's models for a direction, best route first"),
        ("install", _install_model, "install a named model, or the best route for a direction"),
        ("remove", _remove_model, "delete an installed model"),
    ):
        parsers[name] = actions.add_parser(name, help=summary, description=summary)
        parsers[name].set_defaults(run_action=function)
    parsers["install"].add_argument(
        "name",
        nargs="?",
        metavar="NAME",
        help="a Hugging Face name, a directory or an exported file",
    )
    parsers["remove"].add_argument(
        "name", metavar="NAME", help="its listed name, or its Hugging Face name"
    )
    for name in ("search", "install"):
        parsers[name].add_argument(
            "--languages",
            nargs=2,
            metavar=("SRC", "TGT"),
            required=name == "search",
            help="language tags or names",
        )


def run(options: Namespace) -> int:
    options.run_action(options)
    return 0


def _list_models(options: Namespace) -> None:
    for entry in registry.list_models():
        directions = ", ".join(map(format_direction, entry.directions))
        print(entry.name, directions, format_size(entry.size_bytes), entry.path, sep="\t")
    for invalid_entry in registry.list_invalid_models():
        print_message(f"Cannot open {invalid_entry.name}. {invalid_entry.reason}")


def _search_catalog(options: Namespace) -> None:
    installed_hub_names = {entry.hub_name for entry in registry.list_models()}
    for languages, model in list_route_candidates(tuple(options.languages)):
        status = ["installed"] if model.hub_name in installed_hub_names else []
        size = format_size(model.size_bytes)
        print(model.hub_name, format_direction(languages), size, model.license, *status, sep="\t")


def _install_model(options: Namespace) -> None:
    languages = options.languages and tuple(options.languages)
    if not options.name and not languages:
        raise DragomanError("models install needs NAME or --languages SRC TGT.")
    with open_progress_bar("Downloading", "B") as report_progress:
        if options.name:
            paths = [install_model(options.name, languages, report_progress)]
        else:
            if offer := find_download_offer(languages):
                print_message(str(offer))
            route = install_route(
                languages, report_progress, lambda skipped: print_message(str(skipped))
            )
            print_message(f"{route} is ready.")
            paths = [hop.entry.path for hop in route.hops]
    print(*paths, sep="\n")


def _remove_model(options: Namespace) -> None:
    print_message(f"Removed {registry.remove_model(options.name)}.")
