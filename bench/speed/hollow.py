"""The tagtide command with the ranking work taken out, so that only the dispatcher, Celery and SQL remain.

Lists of the usual length are still stored and read. The time for which each transaction holds the writers'
turn is appended to the file that BENCH_TURNS names.
"""

import os
import sys
import time
import types
from contextlib import contextmanager

from tagtide.cli.main import main
from tagtide.ranking import rankers
from tagtide.schema.records import Suggestion, TrendMatch
from tagtide.workers.context import Context

KEYPHRASES = [
    Suggestion(f"phrase {n * 7919:x}", 1 / (n + 2), ("transcript",), f"said {n} times", n < 12, offset=97 * n)
    for n in range(rankers.SHORTLIST)
]
MATCHES = [
    TrendMatch(f"search {n * 7919:x}", 1 / (n + 2), "a top search") for n in range(rankers.TREND_SHORTLIST)
]


class HollowRanker:
    def train(self, videos):
        return self

    def to_bytes(self):
        return b"model"

    def read_model(self, blob):
        return self

    def keyphrases(self, video, model):
        return KEYPHRASES

    def match_trends(self, video, trends, model, notes):
        notes[video.id] = bytes(776)
        return MATCHES


@contextmanager
def timed_write(context, write=Context.write):
    with write(context) as connection:
        started = time.perf_counter()
        yield connection
    with open(os.environ["BENCH_TURNS"], "a") as file:  # noqa: PTH123
        print(time.perf_counter() - started, file=file)


if __name__ == "__main__":
    rankers.load_ranker = lambda options: HollowRanker()
    sys.modules["tagtide.ranking.merge"] = types.SimpleNamespace(merge=lambda *_: KEYPHRASES[:50])
    Context.write = timed_write
    main()
