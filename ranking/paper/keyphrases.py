"""The keyphrase paper's steps after extraction: weighting, re-ranking and common candidate removal."""

import numpy as np

from ...schema.records import RankingOptions, Suggestion
from ..arrays import Floats, Mask, best, look_up, running_total
from ..doc2vec import training_words
from ..evidence import Mentions
from ..multipartite import Keyphrases
from ..rankers import SHORTLIST
from ..text.document import Document
from ..text.grammar import Role
from ..text.words import Case, Gap
from .model import PaperModel

# Equation 7 is a candidate's frequency in the corpus over the document's number of candidates. The paper
# gives no threshold. A plain count grows with the corpus, so it is scaled to the paper's 500 test documents.
_COMMON = 0.15
_CORPUS_SIZE = 500
_FEWEST_TO_BE_COMMON = 3
_UNRELATED = 0.05
# The paper has no confidence. This maps a share of the best score onto the rate at which such tags are right.
_BEST_CONFIDENCE = 0.35


def _prominent(document: Document, found: Keyphrases) -> Mask:
    """In the title or description, or a name."""
    edges = document.find(found.keys)
    capitalised = (document.cases > Case.LOWER) & (document.gaps < Gap.SENTENCE)
    names = running_total(capitalised & (document.roles >= Role.NAME))
    return np.asarray(
        (edges[:, 2] > edges[:, 0]) | (names[found.starts + found.lengths] > names[found.starts])
    )


def _likeness(document: Document, found: Keyphrases, model: PaperModel) -> Floats:
    """Equation 6: the product of a candidate's words' similarities to the nearest video's keyphrases."""
    unchanged = np.ones(len(found.keys))
    if model.paragraphs is None or model.words is None:
        return unchanged
    closeness = model.paragraphs.vectors @ model.paragraphs.infer(training_words(document))
    closeness[[video_id == document.video.id for video_id in model.ids]] = 0
    nearest = int(closeness.argmax())
    if closeness[nearest] <= 0 or not len(model.targets[nearest]):
        return unchanged
    words = document.reader.word_keys(document.phrases(found.starts, found.lengths))
    vectors = model.words.of(words[words != 0])
    similarity = np.ones(words.shape)
    nearest_word = (vectors @ model.words.of(model.targets[nearest]).T).max(axis=1)
    similarity[words != 0] = np.where(vectors.any(axis=1), np.maximum(nearest_word, _UNRELATED), 1)
    return np.asarray(similarity.prod(axis=1))


def _common(found: Keyphrases, model: PaperModel) -> Mask:
    videos = look_up(model.candidates, model.candidate_videos, found.keys)
    frequency = videos * _CORPUS_SIZE / max(_CORPUS_SIZE, len(model.ids))
    share = frequency / max(1, len(found.keys))
    return np.asarray((share > _COMMON) & (videos >= _FEWEST_TO_BE_COMMON))


def rank_keyphrases(
    document: Document, found: Keyphrases, model: PaperModel, options: RankingOptions
) -> list[Suggestion]:
    scores = found.scores * np.where(_prominent(document, found), options.paper_weight, 1)
    if options.paper_rerank:
        scores = scores * _likeness(document, found, model)
    if options.paper_common_removal:
        scores = np.where(_common(found, model), 0, scores)
    order = best(scores, SHORTLIST)
    mentions = Mentions(document, found.keys[order])
    suggestions = []
    for index, score in enumerate(scores[order].tolist()):
        if tag := mentions.spelling(index):
            sources, reasons, offset = mentions.mention(index)
            confidence = round(_BEST_CONFIDENCE * score / float(scores[order[0]]), 4)
            suggestions.append(Suggestion(tag, confidence, sources, "; ".join(reasons), offset=offset))
    return suggestions
