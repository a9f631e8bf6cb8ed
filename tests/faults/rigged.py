"""The tagtide command with the real ranker, rigged to stop or die at a video that a file names."""

import copy
import os
import signal
import sys
import time
from pathlib import Path

from tagtide.cli.main import main
from tagtide.ranking import rankers

FOLDER = Path(os.environ["RIGGED_FOLDER"])
load_ranker = rankers.load_ranker


def named_in(name):
    try:
        return (FOLDER / name).read_text()
    except FileNotFoundError:
        return None


class Rigged:
    def __init__(self, options):
        self._ranker = load_ranker(options)

    def __getattr__(self, name):
        return getattr(self._ranker, name)

    def train(self, videos):
        if named_in("poison") in {video.id for video in videos}:
            os.kill(os.getpid(), signal.SIGKILL)
        return self._ranker.train(videos)

    def keyphrases(self, video, model):
        if video.id == named_in("poison"):
            os.kill(os.getpid(), signal.SIGKILL)
        if video.id != named_in("hold"):
            return self._ranker.keyphrases(video, model)
        (FOLDER / "hold").unlink()
        (FOLDER / "held").write_text(str(os.getpid()))
        while (FOLDER / "held").exists():
            time.sleep(0.05)
        # An empty list shows in the export, should a worker that lost its lease get to store it.
        return [] if named_in("garble") else self._ranker.keyphrases(video, model)


def deliver_twice():
    from kombu.transport.redis import Channel

    publish = Channel.basic_publish

    def copied(self, message, *arguments, **options):
        publish(self, copy.deepcopy(message), *arguments, **options)
        return publish(self, message, *arguments, **options)

    Channel.basic_publish = copied


rankers.load_ranker = Rigged
if os.environ.get("RIGGED_TWICE"):
    deliver_twice()

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell leaves it ignored
    sys.exit(main())
