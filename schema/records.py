"""The plain records that the layers pass to each other."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from .transcript import Transcript

RankerName = Literal["learned", "paper", "pke"]
TagSource = Literal[
    "title", "description", "transcript", "similar", "channel", "pattern", "topic", "trends", "always"
]


class VideoFacts(Struct, frozen=True, kw_only=True):
    """What one source says about a video. None means that the source does not say."""

    id: str
    title: str | None = None
    description: str | None = None
    channel_id: str | None = None
    channel: str | None = None
    category: int | None = None  # YouTube's id
    published_at: datetime | None = None  # with a time zone
    language: str | None = None
    tags: tuple[str, ...] | None = None
    transcript: Transcript | None = None
    broadcast: Literal["none", "live", "upcoming"] | None = None


class Video(Struct, frozen=True, kw_only=True):
    """A video as the ranker reads it."""

    id: str
    title: str
    description: str = ""
    channel: str = ""  # its name, not its id
    category: int | None = None
    published_at: datetime | None = None
    language: str | None = None
    tags: tuple[str, ...] = ()  # the creator's own: never a suggestion that tagtide wrote
    transcript: Transcript | None = None
    approved: tuple[str, ...] = ()  # decisions on suggestions, read only in training
    rejected: tuple[str, ...] = ()


class Trend(Struct, frozen=True):
    """A search that is popular or growing."""

    query: str
    popularity: float | None = None  # 0 to 100, if it is a top search
    growth: float | None = None  # percent, if it is a rising search; "Breakout" is 5000


class Suggestion(Struct, frozen=True, omit_defaults=True):
    """A tag with the reasons for it. The keyphrase branch lists these, and so does the merge."""

    tag: str
    confidence: float
    sources: tuple[TagSource, ...]
    evidence: str
    recommended: bool = False
    standing: bool = False  # the channel puts it on most videos
    offset: int | None = None  # where the transcript first says it
    similar_video: str | None = None  # the id of the most similar video that has it
    trend: str | None = None  # the search that it matches


class TrendMatch(Struct, frozen=True, omit_defaults=True):
    """One entry of the enrichment branch's shortlist."""

    query: str
    score: float
    evidence: str
    on_topic: bool = False  # only these may be recommended


class TagRules(Struct, frozen=True, kw_only=True):
    """What the merge has to respect for one video."""

    present: tuple[str, ...] = ()  # every tag on the video now, whoever wrote it
    approved: tuple[str, ...] = ()  # approved and not yet written: these take their room first
    rejected: tuple[str, ...] = ()
    always: tuple[str, ...] = ()
    never: tuple[str, ...] = ()  # words or phrases


class RankingOptions(Struct, frozen=True, kw_only=True):
    """Which ranker runs, and the switches of the two papers."""

    ranker: RankerName = "learned"
    sentence_model: str | None = None  # the folder that holds it, if not the user's cache
    paper_weight: float = 3.0  # for title, description and names; 1 switches the step off
    paper_rerank: bool = True
    paper_common_removal: bool = True
    trend_level: Literal["word", "sentence", "cluster"] = "word"
    word_vectors: str | None = None  # path of a gensim KeyedVectors file
