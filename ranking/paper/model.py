"""What the keyphrase paper learns from a channel: Doc2Vec, Word2Vec, and which candidates are common."""

from collections.abc import Callable, Sequence
from zlib import crc32

import msgspec
import numpy as np

from ...schema.records import Video
from ..archive import pack
from ..arrays import Floats, Keys, joined, look_up, unit
from ..doc2vec import FEWEST_VIDEOS, ParagraphVectors, count_words, numbered, training_words
from ..multipartite import Keyphrases
from ..text.document import Document
from ..text.languages import channel_language, video_language
from ..text.reader import Reader
from ..text.words import word_table
from ..training_set import MOST_TRAINING_CHARACTERS

Extractor = Callable[[Document], Keyphrases]
_TARGET_KEYPHRASES = 10
_WORD_DIMENSIONS = 64


class WordVectors(msgspec.Struct):
    vocabulary: np.ndarray
    vectors: np.ndarray

    @classmethod
    def train(cls, texts: Sequence[Keys]) -> "WordVectors":
        from gensim.models import Word2Vec

        vocabulary, _ = count_words(texts)
        sentences = [[str(number) for number in numbered(vocabulary, text)] for text in texts]
        model = Word2Vec(
            sentences,
            vector_size=_WORD_DIMENSIONS,
            min_count=1,
            workers=1,
            seed=1,
            hashfxn=lambda text: crc32(text.encode()),
        )
        return cls(vocabulary, unit(model.wv[[str(number) for number in range(len(vocabulary))]]))

    def of(self, words: Keys) -> Floats:
        """Unit vectors; zero for a word that the channel does not use."""
        return look_up(self.vocabulary, self.vectors, words)


class PaperModel(msgspec.Struct):
    version: str
    language: str
    has_videos: bool
    ids: list[str]
    candidates: np.ndarray  # sorted keys
    candidate_videos: np.ndarray  # how many videos have each
    targets: list[np.ndarray]  # the words of each video's best keyphrases
    paragraphs: ParagraphVectors | None
    words: WordVectors | None

    def to_bytes(self) -> bytes:
        return pack(self, self.version)

    def reader(self, video: Video) -> Reader:
        language = video_language(video, self.language)
        return Reader(word_table(), language, self.language if self.has_videos else language)


def train_model(videos: Sequence[Video], extract: Extractor, version: str) -> PaperModel:
    videos = sorted(videos, key=lambda video: video.id)
    nothing = np.empty(0, np.uint64)
    model = PaperModel(version, channel_language(videos), bool(videos), [], nothing, nothing, [], None, None)
    if len(videos) < FEWEST_VIDEOS:
        return model
    texts, candidates = [], []
    for video in videos:
        document = Document(video, model.reader(video), MOST_TRAINING_CHARACTERS)
        found = extract(document)
        top = np.argsort(-found.scores, kind="stable")[:_TARGET_KEYPHRASES]
        words = document.reader.word_keys(document.phrases(found.starts[top], found.lengths[top]))
        model.ids.append(video.id)
        model.targets.append(np.unique(words[words != 0]))
        candidates.append(found.keys)
        texts.append(training_words(document))
    keys, counts = np.unique(joined(candidates, np.uint64), return_counts=True)
    model.candidates, model.candidate_videos = keys[counts > 1], counts[counts > 1]
    model.paragraphs = ParagraphVectors.train(texts)
    model.words = WordVectors.train(texts) if model.paragraphs else None
    return model
