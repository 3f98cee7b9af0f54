"""Runs the command line as a subprocess."""

import subprocess
import sys


def spawn_cli(*arguments, setup_code="", **popen_options):
    program = f"{setup_code}\nfrom dragoman.cli.main import main\nraise SystemExit(main())"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(command, **{"encoding": "utf-8"} | pipes | popen_options)
