"""Fails if a package imports one of a later layer, if `core` imports Qt, or on an import cycle.

Lazy imports, imports inside functions and imports for type checking all count.
"""

import ast
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

CORE_LAYERS = (
    "common text tokenizers networks corpus documents models inference evaluation training"
)
LAYERS = ["assets", *(f"core.{name}" for name in CORE_LAYERS.split()), "gui", "cli"]
QT_PACKAGES = ("PySide6", "shiboken6")


def find_imports(path: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield str(node.module)
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def get_layer_index(module: str) -> int:
    matches = (i for i, layer in enumerate(LAYERS) if f"{module}.".startswith(f"dragoman.{layer}."))
    return next(matches, -1)


def find_violations(root: Path) -> Iterator[str]:
    graph = {
        ".".join(["dragoman", *path.relative_to(root).with_suffix("").parts]): {*find_imports(path)}
        for package in ("core", "gui", "cli")
        for path in (root / package).rglob("*.py")
    }
    for module, imported_names in graph.items():
        for name in sorted(imported_names):
            imports_qt = module.startswith("dragoman.core.") and name.startswith(QT_PACKAGES)
            if imports_qt or get_layer_index(name) > get_layer_index(module):
                yield f"{module} imports {name}"
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        yield f"Import cycle: {' <- '.join(error.args[1])}"


sys.exit("\n".join(find_violations(Path(__file__).parents[1])) or None)
