"""Measures Dragoman beside its peers. Run it on an idle machine.

Each module's SECTIONS maps a section's name to a function that takes a BenchmarkContext.
"""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

from harness import BenchmarkContext

SECTIONS = {}
for module_name in "decoders documents memory text_pipeline training translation window".split():
    SECTIONS |= importlib.import_module(module_name).SECTIONS

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data_directory", type=Path, help="holds en-fr/, general/ and files/")
parser.add_argument("peer_environment", type=Path, help="the directory given to install-peers")
parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
options = parser.parse_args()
for name in options.only:
    with tempfile.TemporaryDirectory() as directory:
        os.environ["DRAGOMAN_HOME"] = directory
        paths = options.data_directory.resolve(), options.peer_environment.resolve()
        SECTIONS[name](BenchmarkContext(*paths, Path(directory)))
