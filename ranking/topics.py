"""A channel's main topics, as keywords to look up related searches for."""

from collections import Counter
from collections.abc import Sequence

from ..schema.records import Video
from .tag_rules import tag_identity
from .text.document import Document
from .text.languages import channel_language
from .text.reader import Reader
from .text.words import word_table

_LONGEST = 3
_COMMONEST_ZIPF = 5.2


def main_topics(videos: Sequence[Video], limit: int) -> list[str]:
    """The short tags and title phrases that most videos share, with no word twice."""
    language = channel_language(videos)
    reader = Reader(word_table(), language, language)
    uses: Counter[str] = Counter()
    for video in videos:
        title = Document(Video(id=video.id, title=video.title), reader)
        phrases = [
            title.written(start, length)
            for start, length in zip(*title.noun_phrases, strict=True)
            if length > 1 or title.zipf[start] < _COMMONEST_ZIPF
        ]
        uses.update(set(map(tag_identity, (*phrases, *video.tags))) - {tag_identity(video.channel)})
    topics: list[str] = []
    used_words: set[str] = set()
    for topic in sorted(uses, key=lambda topic: (-uses[topic], topic)):
        words = topic.split()
        if len(topics) < limit and len(topic) > 1 and len(words) <= _LONGEST and used_words.isdisjoint(words):
            topics.append(topic)
            used_words.update(words)
    return topics
