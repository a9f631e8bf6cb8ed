import os
import subprocess

import pytest

from tests.pipeline.made_up import made_up_videos
from tests.standin import StandIn


class Tagtide:
    """The installed command, with settings that a test may change between calls."""

    def __init__(self, folder):
        self.folder = folder
        self.env = os.environ | {"TAGTIDE_HOME": str(folder / "home")}
        self.started = []

    def set(self, **settings):
        self.env |= {f"TAGTIDE_{name.upper()}": str(value) for name, value in settings.items()}

    def __call__(self, *arguments, code=0):
        result = subprocess.run(
            ["tagtide", *map(str, arguments)], env=self.env, capture_output=True, text=True, timeout=600
        )
        assert result.returncode == code, result.stdout + result.stderr
        assert "Traceback" not in result.stderr
        return result.stdout + (result.stderr if code else "")

    def start(self, *arguments):
        self.started.append(subprocess.Popen(["tagtide", *map(str, arguments)], env=self.env))


@pytest.fixture
def tagtide(tmp_path):
    command = Tagtide(tmp_path)
    yield command
    for process in command.started:
        process.terminate()
        process.wait(120)


@pytest.fixture
def youtube(tagtide):
    with StandIn() as standin:
        standin.add_channel("Crumb", made_up_videos(12), country="US")
        tagtide.env |= standin.env
        tagtide.set(captions_pace_seconds=0, trends_pace_seconds=0)
        yield standin
