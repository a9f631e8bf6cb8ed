"""How a channel tagged its other videos, weighed by how much each resembles this one."""

from functools import cached_property

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array

from ..arrays import Floats, Ints, Mask, best, places, unit
from ..doc2vec import training_words
from .memory import Memory, blend
from .profile import TITLE, Profile
from .remember import publication_day, text_checksum, top_terms

VOTES = (
    "all",
    "latest",
    "recent",
    "nearest",
    "near",
    "similar",
    "title",
    "meaning",
    "paragraph",
    "ridge",
    "tags",
)
_RIDGE_VIDEOS = 400
_RIDGE_PENALTY = 0.6
_MOST_CUES = 12
_NEARBY_VIDEOS = 6


def _by_rank(scores: Floats, reaches: list[float]) -> Floats:
    """For each reach, weights that fall off with the rank of the score."""
    ranks = np.empty(len(scores), np.float32)
    ranks[np.argsort(-scores, kind="stable")] = np.arange(len(scores))
    weights = np.exp(-np.minimum(ranks / np.array(reaches, np.float32)[:, None], 30))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _in_proportion(scores: Floats, doubt: float) -> Floats:
    return np.asarray(scores / (scores.sum() + doubt))


def _indicator(users: csr_array, rows: Ints) -> Floats:
    """A column for each of these rows, with 1 for its videos."""
    dense = np.zeros((users.shape[1], len(rows)), np.float32)
    for column, row in enumerate(rows.tolist()):
        dense[users.indices[users.indptr[row] : users.indptr[row + 1]], column] = 1
    return dense


class Precedent:
    """Training hides videos' tags through `visible`, to stage new uploads. A video never sees its own."""

    def __init__(self, memory: Memory, profile: Profile, own_keys: Ints, visible: Mask | None = None) -> None:
        self.memory, self.profile = memory, profile
        video = profile.document.video
        self.number = memory.numbers.get(video.id)
        self.remembered = self.number is not None and memory.checksums[self.number] == text_checksum(video)
        self.visible = memory.tagged.copy() if visible is None else memory.tagged & visible
        if self.number is not None:
            self.visible[self.number] = False
        self.videos = np.flatnonzero(self.visible)
        self.word_numbers = places(memory.words, profile.words)
        own = places(memory.tag_keys, own_keys)
        self.own_tags = own[own >= 0]

    @cached_property
    def _title_words(self) -> Ints:
        numbers = self.word_numbers[
            (self.profile.word_counts[:, TITLE] > 0) & (self.profile.word_weights > 0)
        ]
        return np.asarray(numbers[numbers >= 0])

    @cached_property
    def _similarities(self) -> tuple[Floats, Floats, Floats | None]:
        memory, profile = self.memory, self.profile
        numbers, values = top_terms(
            self.word_numbers, profile.word_weights, memory.word_videos[:, 3], len(memory.ids)
        )
        terms = np.zeros(len(memory.words), np.float32)
        terms[numbers] = values
        comparable = profile.document.reader.knows_meaning == memory.own_reader.knows_meaning
        by_vectors = memory.centred_vectors @ unit(profile.vector - 0.8 * memory.centre) * comparable
        by_paragraphs = None
        if paragraphs := memory.paragraphs:
            known = paragraphs.vectors[self.number] if self.remembered else None
            own = paragraphs.infer(training_words(profile.document)) if known is None else known
            by_paragraphs = paragraphs.vectors @ own
        return memory.term_matrix @ terms, by_vectors, by_paragraphs

    @cached_property
    def similarity(self) -> Floats:
        """To every remembered video."""
        return blend(*self._similarities)

    @cached_property
    def words_nearby(self) -> Floats:
        """Each word's weight in the text and the titles of the most similar videos, tagged or not."""
        memory = self.memory
        others = self.similarity.copy()
        if self.number is not None:
            others[self.number] = 0
        nearby = np.zeros((2, len(memory.words)), np.float32)
        for rank, video in enumerate(best(others, _NEARBY_VIDEOS).tolist()):
            nearby[0, memory.terms.row(video)] += memory.terms.row_values(video) / (rank + 3)
            nearby[1, memory.title_words.row(video)] += 1 / (rank + 3)
        return nearby.T

    @cached_property
    def title_similarity(self) -> Floats:
        memory, words = self.memory, self._title_words
        query = np.zeros(len(memory.words), np.float32)
        query[words] = memory.rarity[words] * unit(memory.rarity[words])
        return np.asarray(memory.title_matrix @ query / memory.title_lengths)[self.videos]

    @cached_property
    def days_apart(self) -> Floats:
        apart = np.abs(self.memory.days[self.videos] - publication_day(self.profile.document.video))
        return np.asarray(np.nan_to_num(apart, nan=3650))

    @cached_property
    def _own_tag_videos(self) -> Floats:
        return _indicator(self.memory.tag_users, self.own_tags) * self.visible[:, None]

    @cached_property
    def tag_similarity(self) -> Floats:
        shared = self._own_tag_videos[self.videos]
        rarity = np.log((len(self.videos) + 1.5) / (shared.sum(axis=0) + 0.5))
        return np.asarray(shared @ rarity / (rarity.sum() + 1) / self.memory.habits[self.videos, 0] ** 0.15)

    def _ridge(self, similarity: Floats) -> Floats:
        """Kernel ridge regression, which discounts neighbours that only repeat each other."""
        near = np.sort(np.argsort(-similarity, kind="stable")[:_RIDGE_VIDEOS])
        videos = self.videos[near]
        kernel = self.memory.kernel.take(videos[:, None] * len(self.visible) + videos)
        kernel.flat[:: len(near) + 1] += _RIDGE_PENALTY
        weights = np.zeros(len(similarity), np.float32)
        weights[near] = cho_solve(cho_factor(kernel.T, overwrite_a=True), similarity[near])
        return np.asarray(weights + (1 - weights.sum()) / len(weights))

    @cached_property
    def weights(self) -> Floats:
        """A row for each remembered video, a column for each of VOTES."""
        weights = np.zeros((len(self.visible), len(VOTES)), np.float32)
        if count := len(self.videos):
            _, by_vectors, by_paragraphs = self._similarities
            similarity = self.similarity[self.videos]
            reach = max(2.0, count**0.5 / 2.5)
            evenly = np.full(count, 1 / count)
            dated = self.days_apart.min() < self.days_apart.max()
            weights[self.videos] = np.vstack(
                [
                    evenly,
                    _by_rank(-self.days_apart, [2, 4 * reach]) if dated else [evenly, evenly],
                    _by_rank(similarity, [1, reach]),
                    _in_proportion(np.maximum(similarity, 0) ** 3, 0.005),
                    _in_proportion(self.title_similarity**2, 0.03),
                    _by_rank(by_vectors[self.videos], [1.5 * reach]),
                    _by_rank(
                        similarity if by_paragraphs is None else by_paragraphs[self.videos], [1.5 * reach]
                    ),
                    self._ridge(similarity),
                    _in_proportion(self.tag_similarity**3, 0.002),
                ]
            ).T
        return weights

    @cached_property
    def _votes(self) -> list[Floats]:
        tags, words = len(self.memory.tag_keys), len(self.memory.words)
        votes = self.memory.users @ self.weights
        return [votes[:tags], votes[tags : tags + words], votes[tags + words :]]

    @property
    def tag_votes(self) -> Floats:
        return self._votes[0]

    @property
    def word_votes(self) -> Floats:
        return self._votes[1]

    @property
    def pattern_votes(self) -> Floats:
        return self._votes[2]

    @cached_property
    def tag_uses(self) -> Floats:
        return np.asarray(np.rint(self.tag_votes[:, 0] * len(self.videos)))

    @cached_property
    def outcomes(self) -> tuple[Floats, Floats]:
        """For tags and words: how often each was in the text, and then used; in the title, and then used."""
        counts = self.memory.outcome_totals.copy()
        for hidden in np.flatnonzero(self.memory.tagged & ~self.visible).tolist():
            counts[self.memory.outcomes.row(hidden)] -= 1
        split = 4 * len(self.memory.tag_keys)
        return counts[:split].reshape(4, -1).T, counts[split:].reshape(4, -1).T

    @cached_property
    def associations(self) -> Floats:
        """How often each tag came with a word of this title, or with a tag of it: highest and mean."""
        title = _indicator(self.memory.title_users, self._title_words) * self.visible[:, None]
        columns = []
        for cues in (title, self._own_tag_videos):
            counts = cues.sum(axis=0)
            rarest = best(1 / (counts + 0.1) * (counts > 0), _MOST_CUES)
            rates = (self.memory.tag_users @ (cues[:, rarest] / (counts[rarest] + 1))).T.copy()
            columns += [rates.max(axis=0, initial=0), rates.sum(axis=0) / (len(rarest) + 1)]
        return np.stack(columns, axis=1)

    @cached_property
    def habits(self) -> Floats:
        """The channel's way of tagging, as it is around this video."""
        voters = self.weights[:, [VOTES.index("all"), VOTES.index("recent"), VOTES.index("near")]]
        return np.asarray(voters.sum(axis=1) @ self.memory.habits / 3)
