"""The `dragoman` command itself, on a real X server, operated by keyboard."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from dragoman.core.models.metadata import read_metadata
from dragoman.core.training.run_store import list_resumable_runs, list_runs

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)
TIMEOUT_SECONDS = 60


@pytest.fixture
def x11_environment():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        display_number = int(server.stdout.readline())
        yield os.environ | {"DISPLAY": f":{display_number}", "QT_QPA_PLATFORM": "xcb"}
        server.terminate()


def test_app_trains_and_saves_the_run_on_sigint(home, x11_environment, tmp_path):
    def run_xdotool(*arguments):
        return subprocess.check_output(
            ["xdotool", *arguments], env=x11_environment, text=True, timeout=TIMEOUT_SECONDS
        )

    command = [Path(sys.executable).with_name("dragoman")]
    with subprocess.Popen(
        command, env=x11_environment, cwd=tmp_path, stderr=subprocess.PIPE
    ) as process:
        try:
            window_ids = run_xdotool("search", "--sync", "--onlyvisible", "--name", "^Dragoman$")
            run_xdotool("windowfocus", "--sync", window_ids.split()[0])
            deadline = time.monotonic() + TIMEOUT_SECONDS
            while not any(run.metadata.step for run in list_runs()):
                assert time.monotonic() < deadline
                # Starts a textbook run, then pauses it, which stores its step.
                run_xdotool(
                    "key", *(["ctrl+p"] if list_runs() else ["ctrl+Next", "alt+1", "ctrl+r"])
                )
                time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            _, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
        finally:
            process.kill()
    assert process.returncode == 0
    assert b"Traceback" not in stderr
    assert len(list_resumable_runs()) == 1
    [model_path] = home.glob("models/*.dragoman")
    assert read_metadata(model_path).decoders == ("original", "v1", "v2")
