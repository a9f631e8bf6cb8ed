"""Text in, tags out. Importing this loads no numeric library; the first `Tagger` does."""

from ..schema.records import RankingOptions, Suggestion, TagRules, Trend, Video
from ..schema.transcript import Transcript
from .tagger import Tagger

__all__ = ["RankingOptions", "Suggestion", "TagRules", "Tagger", "Transcript", "Trend", "Video"]
