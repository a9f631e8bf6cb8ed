"""What every ranker offers, and how one is chosen."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Protocol
from zlib import crc32

from msgspec.structs import replace

from ..schema.errors import InputError
from ..schema.records import RankingOptions, Suggestion, Trend, TrendMatch, Video

# Raise this when a change to the code changes suggestions or the stored model, so that stores rank again.
_REVISION = 1
WEIGHTS_FOLDER = Path(__file__).parent / "learned" / "shipped"
SHORTLIST = 70
TREND_SHORTLIST = 20
# By video id: what a ranker worked out about the video alone. Handing it back only saves time.
Notes = dict[str, bytes]


class ChannelModel(Protocol):
    def to_bytes(self) -> bytes: ...


class Ranker(Protocol):
    """A model is only ever given back to the ranker that made it."""

    def train(self, videos: Sequence[Video]) -> ChannelModel: ...

    def read_model(self, blob: bytes) -> ChannelModel: ...

    def keyphrases(self, video: Video, model: Any) -> list[Suggestion]: ...

    def match_trends(
        self, video: Video, trends: tuple[Trend, ...], model: Any, notes: Notes
    ) -> list[TrendMatch]: ...


@cache
def ranker_version(options: RankingOptions) -> str:
    """Changes whenever the same input could be ranked differently."""
    if options.ranker == "learned":
        checksum = 0
        for path in sorted(WEIGHTS_FOLDER.glob("*.gz")):
            checksum = crc32(path.read_bytes(), checksum)
    else:
        switches = replace(options, sentence_model=None)
        checksum = crc32(f"{switches!r}{_vectors_size(options.word_vectors)}".encode())
    return f"{options.ranker}-{_REVISION}-{checksum:08x}"


def _vectors_size(path: str | None) -> int:
    try:
        return Path(path).stat().st_size if path else 0
    except OSError as error:
        raise InputError(f"Cannot read {path} ({error.strerror}); correct TAGTIDE_WORD_VECTORS.") from None


@cache
def load_ranker(options: RankingOptions) -> Ranker:
    if options.ranker == "learned":
        from .learned.ranker import LearnedRanker
        from .learned.weights import Weights

        return LearnedRanker(Weights.load(WEIGHTS_FOLDER), ranker_version(options), options.sentence_model)
    from .paper.ranker import PaperRanker

    return PaperRanker(options)
