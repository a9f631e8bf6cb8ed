"""The signals by which a candidate is scored. All are finite, and roughly between -3 and 3."""

from functools import cached_property

import numpy as np

from .. import multipartite
from ..arrays import (
    Floats,
    Ints,
    Keys,
    after,
    before,
    best,
    look_up,
    padded,
    places,
    rows_at,
    running_total,
    unit,
)
from ..text.grammar import Role
from ..text.reader import phrase_keys
from ..text.words import UNSPACED, Case, Gap
from .candidates import Candidates, Origin, stock
from .memory import channel_rarity
from .precedent import VOTES, Precedent
from .prior import Count, spread, suggested_by
from .remember import LENGTH_CLASSES

_GRAPH_CANDIDATES = 60
_WORDS_READ = 6
_LONGEST_SEEN = 20_000  # words; training has few longer transcripts
_CUES = 16
_WORD_VOTES = [VOTES.index(name) for name in ("all", "near", "ridge")]
_NEIGHBOUR_ROLES = (Role.PARTICIPLE, Role.GERUND, Role.ADJECTIVE)
_ARTICLES = "the a an"
_ROLES, _ORIGINS, _LENGTHS = (
    np.eye(size, dtype=np.float32) for size in (len(Role), len(Origin), LENGTH_CLASSES + 1)
)


def _root(values: Floats) -> Floats:
    """Spreads out small shares, which is where most of the differences are."""
    return np.asarray(np.sign(values) * np.sqrt(np.abs(values)))


def _block(*columns: Floats) -> Floats:
    return np.column_stack(columns).astype(np.float32)


def _rates(outcomes: Floats) -> Floats:
    """From (offered, used) pairs for text and title: the rate of use, and how often it was passed over."""
    offered, used = outcomes[..., ::2], outcomes[..., 1::2]
    return np.concatenate([np.sqrt(used / (offered + 0.7)), np.log1p(offered - used) / 2], axis=-1)


class Features:
    """Describes candidates for one video. What the candidates share is worked out once."""

    def __init__(self, precedent: Precedent, own_phrases: Ints, prior: Ints) -> None:
        self.precedent, self._prior, self._own_phrases = precedent, prior, own_phrases
        self._memory, self._profile = precedent.memory, precedent.profile
        self._document = self._profile.document
        self._reader = self._document.reader
        self._others = len(self._memory.ids) - precedent.remembered
        self.name = self._reader.phrases([self._document.video.channel])

    def of(self, candidates: Candidates) -> tuple[Floats, Floats]:
        """A row of signals and a unit vector for each candidate."""
        phrases, keys = candidates.phrases, candidates.keys
        lengths = np.count_nonzero(phrases, axis=1)
        edges = self._document.find(keys)
        counts = np.diff(edges).astype(np.float32)
        vectors = unit(self._reader.phrase_vectors(phrases))
        blocks = [
            _ORIGINS[candidates.origins],
            self._in_text(edges, counts),
            self._in_channel(keys, counts),
            self._by_words(phrases[:, :_WORDS_READ], lengths, counts),
            self._by_form(phrases, keys, lengths),
            self._by_bonds(phrases[:, :_WORDS_READ], lengths, edges),
            self._by_meaning(vectors),
            self._as_tag(keys, lengths),
            np.broadcast_to(self._setting, (len(keys), len(self._setting))),
        ]
        return np.concatenate(blocks, axis=1, dtype=np.float32), vectors

    @cached_property
    def _occurrence_totals(self) -> Floats:
        """Running totals of what is true of each occurrence, such as that it is a whole noun phrase."""
        document = self._document
        nominal = document.roles >= Role.ADJECTIVE
        opens, closes = document.gaps >= Gap.BREAK, document.next_gaps >= Gap.BREAK
        in_title = np.arange(document.length) < document.title_end
        capital = document.cases > Case.LOWER
        telling = (document.gaps < Gap.SENTENCE) & ~in_title
        # Each word's facts as the first and as the last of a phrase.
        as_first = [
            opens | ~before(document.content),
            opens | ~before(nominal),
            nominal,
            capital & telling,
            document.gaps == Gap.HASHTAG,
            self._profile.advertising,
            document.gaps <= Gap.HYPHEN,
            before(capital) & capital & ~opens,
            *((before(document.roles) == role) & ~opens for role in _NEIGHBOUR_ROLES),
            before(document.says(_ARTICLES)),
        ]
        as_last = [
            closes | ~after(document.content),
            closes | ~after(nominal),
            nominal,
            capital,
            document.next_gaps <= Gap.HYPHEN,
            after(capital) & capital & ~closes,
            after(document.roles == Role.NUMBER) & ~closes,
            document.cases >= Case.MIXED,
            *((after(document.roles) == role) & ~closes for role in _NEIGHBOUR_ROLES),
            after(document.says(_ARTICLES + " of")) & ~closes,
        ]
        return np.array([as_first, as_last]).transpose(0, 2, 1).astype(np.float32)

    def _in_text(self, edges: Ints, counts: Floats) -> Floats:
        document = self._document
        _, starts, lengths = document.occurrences
        if not len(starts):
            starts, lengths = np.zeros(1, int), np.ones(1, int)
        total = counts.sum(axis=1)
        sizes = total.astype(int)
        offsets = running_total(sizes)
        found = np.repeat(edges[:, 0] - offsets[:-1], sizes) + np.arange(offsets[-1])
        as_first, as_last = self._occurrence_totals
        opening, closing = as_first[starts[found]], as_last[starts[found] + lengths[found] - 1]
        totals = running_total(np.hstack([opening, closing, opening[:, :2] * closing[:, :2]]))
        shares = (totals[offsets[1:]] - totals[offsets[:-1]]) / np.maximum(total, 1)[:, None]

        present = counts > 0
        firsts = starts.take(edges[:, :3], mode="clip")
        earliness = present / np.sqrt(1 + np.maximum(firsts - document.bounds[:3], 0) / [2, 10, 50])
        spoken = document.length - document.description_end
        reach = present[:, 2] * (starts.take(edges[:, 3] - 1, mode="clip") - firsts[:, 2]) / (spoken + 1)
        first, last = firsts[:, 0], firsts[:, 0] + lengths.take(edges[:, 0], mode="clip") - 1
        gaps, next_gaps = padded(document.gaps), padded(document.next_gaps)
        clauses = padded(document.clauses)
        titled = _block(
            gaps[first] >= Gap.BREAK,
            next_gaps[last] >= Gap.BREAK,
            clauses[first] != clauses[last],
            last == document.title_end - 1,
            (last - first + 1) / (document.title_end + 1),
            padded(document.cases)[first] > Case.LOWER,
        )
        return _block(
            present,
            np.log1p(counts[:, 1:]) / 1.5,
            np.sqrt(counts[:, 2] * 100 / (spoken + 100)),
            earliness,
            reach,
            shares,
            titled * present[:, :1],
        )

    @cached_property
    def _graph(self) -> tuple[Keys, Floats]:
        found = multipartite.extract(self._document, _GRAPH_CANDIDATES)
        return found.keys, np.sqrt(found.scores * len(found.scores))

    def _of_others(self, videos: Ints, own: Floats) -> Floats:
        """The share of the channel's other videos, from counts that may include this one."""
        others = np.maximum(videos - (own > 0) * np.float32(self.precedent.remembered), 0)
        return np.asarray(np.sqrt(others / (self._others + 2)))

    def _in_channel(self, keys: Keys, counts: Floats) -> Floats:
        memory = self._memory
        topics = stock(self._reader).topics
        return _block(
            self._of_others(look_up(memory.phrases, memory.phrase_videos, keys), counts),
            look_up(*self._graph, keys),
            places(topics.sorted_keys, keys) >= 0 if topics else np.zeros(len(keys)),
            spread(self._prior, keys, Count.TAG) / 2,
            spread(self._prior, keys, Count.TITLE) / 2,
            spread(self._prior, keys, Count.TITLE_AND_TAG) / 2,
            suggested_by(self._prior, self._cues, keys),
        )

    @cached_property
    def _cues(self) -> Keys:
        profile = self._profile
        weightiest = profile.words[best(profile.word_weights, _CUES)]
        return (
            np.union1d(weightiest, self._own_words[1 : _CUES + 1])
            if self._reader.knows_meaning
            else weightiest[:0]
        )

    def _by_words(self, phrases: Ints, lengths: Ints, counts: Floats) -> Floats:
        memory, profile, precedent, reader = self._memory, self._profile, self.precedent, self._reader
        rows, slots = np.unique(phrases.T, return_inverse=True)
        keys = reader.word_keys(rows)
        roles, zipf, letters = reader.grammar[rows].T
        own, known = places(profile.words, keys), places(memory.words, keys)
        own_counts = rows_at(profile.word_counts, own)
        videos = rows_at(memory.word_videos, known)
        weights = rows_at(profile.word_weights, own) / (profile.word_weights.max(initial=0) + 1e-6)
        words = _block(
            own_counts[:, :2] > 0,
            np.log1p(own_counts[:, 2]) / 2,
            weights * 2,
            weights * channel_rarity(videos[:, 3], len(memory.ids)) * 3 / np.log(len(memory.ids) + 4),
            (zipf - 4) / 1.5,
            self._of_others(videos[:, :3], own_counts),
            places(self._own_words, keys) >= 0,
            places(np.sort(reader.word_keys(self.name[0])), keys) >= 0,
            spread(self._prior, keys, Count.TAG_WORD) / 4,
            _root(rows_at(precedent.word_votes, known)[:, _WORD_VOTES]),
            _rates(rows_at(precedent.outcomes[1], known)),
            np.sqrt(rows_at(precedent.words_nearby, known)) * [5, 2],
            places(self._written_words, rows) >= 0,
            rows_at(self._advertised, own),
        )
        # Function words stand back for the phrase's first content word, so they move no minimum or maximum.
        content = (roles != Role.FUNCTION)[slots]
        lead = slots[content.argmax(axis=0), np.arange(len(lengths))]
        taken = words[np.where(content, slots, lead)]
        content_count = np.maximum(content.sum(axis=0), 1)
        mean = (taken.sum(axis=0) - (len(slots) - content_count)[:, None] * words[lead]) / content_count[
            :, None
        ]
        last = slots[np.minimum(lengths, len(slots)) - 1, np.arange(len(lengths))]
        totals = own_counts.sum(axis=1)[np.where(content, slots, lead)]
        return _block(
            mean,
            taken.min(axis=0),
            taken.max(axis=0),
            words[last][:, [0, 3, 5, 6, 11, 12]],
            _ROLES[roles[slots[0]].astype(int)],
            _ROLES[roles[last].astype(int)],
            (np.minimum(lengths, len(slots)) - content_count) / 2,
            np.log(letters[slots].sum(axis=0) + 1) - 2,
            np.sqrt(
                counts.sum(axis=1)[:, None] / (np.stack([totals.min(axis=0), totals.max(axis=0)], 1) + 0.5)
            ),
        )

    def _bonds(self, pairs: Ints) -> Floats:
        """How firmly each two words belong together: in this text, in the channel, and in tags at large."""
        memory, profile, reader = self._memory, self._profile, self._reader
        keys, words = reader.keys(pairs), reader.word_keys(pairs)
        counts = np.diff(self._document.find(keys)).astype(np.float32)
        alone = look_up(profile.words, profile.word_counts, words).sum(axis=2).min(axis=1)
        videos = look_up(memory.phrases, memory.phrase_videos, keys).max(axis=1)
        videos_alone = look_up(memory.words, memory.word_videos, words)[..., 3].min(axis=1)
        return _block(
            np.maximum(counts.sum(axis=1) - 0.7, 0) / (alone + 0.5) * 2,
            np.sqrt(videos / (np.maximum(videos_alone, videos) + 1.0)) * 2,
            spread(self._prior, keys, Count.TAG_PAIR) / 2,
        )

    def _by_bonds(self, phrases: Ints, lengths: Ints, edges: Ints) -> Floats:
        """A phrase should hold together, and come loose from its neighbours: "Course Native" does neither."""
        document, count = self._document, len(phrases)
        rows, cuts = np.nonzero(phrases[:, 1:])
        inner = np.column_stack([phrases[rows, cuts], phrases[rows, cuts + 1]])
        found = np.flatnonzero(edges[:, 3] > edges[:, 0])
        starts = document.occurrences.starts[edges[found, 0]]
        seams = np.concatenate([starts, starts + document.occurrences.lengths[edges[found, 0]]])
        joins = padded(document.gaps, Gap.SENTENCE)[seams] < Gap.BREAK
        bonds = self._bonds(np.concatenate([inner, document.words[seams[joins, None] + [-1, 0]]]))
        weakest = np.full((phrases.shape[1] - 1, count, 3), 9, np.float32)
        weakest[cuts, rows] = bonds[: len(rows)]
        outer = np.zeros((2 * count, 3), np.float32)
        outer[np.concatenate([found, found + count])[joins]] = bonds[len(rows) :]
        return _block(weakest.min(axis=0) * (lengths > 1)[:, None], outer[:count], outer[count:])

    @cached_property
    def _own_words(self) -> Keys:
        return np.unique(self._reader.word_keys(self._own_phrases))

    @cached_property
    def _advertised(self) -> Floats:
        """The share of each word's occurrences that are in advertising."""
        profile = self._profile
        counts = np.bincount(profile.word_numbers, profile.advertising, len(profile.words))
        return np.asarray(counts / profile.word_counts.sum(axis=1))

    @cached_property
    def _written_words(self) -> Ints:
        return np.sort(self._document.words)

    @cached_property
    def _spellings(self) -> tuple[Keys, Keys, Keys]:
        """Bare letters of the written words, of runs in the title, and of the tags and the name."""
        document, reader = self._document, self._reader
        words = document.words[: document.description_end]
        singles = reader.spellings(words[:, None])
        starts = np.tile(np.arange(document.title_end), 3)
        runs = document.phrases(starts, np.repeat([2, 3, 4], document.title_end))[:, :4]
        named = reader.spellings(np.concatenate([self._own_phrases, self.name]))
        return np.sort(singles), np.sort(reader.spellings(runs)), np.sort(named)

    @cached_property
    def _acronyms(self) -> tuple[Keys, Keys]:
        """Words written in capitals, and the initials of the text's noun phrases."""
        document, reader = self._document, self._reader
        capitals = document.words[(document.cases == Case.UPPER) & (document.letters < 6)]
        starts, lengths = document.noun_phrases
        several = document.phrases(starts[lengths > 1][:200], lengths[lengths > 1][:200])[:, :5]
        return np.sort(reader.spellings(capitals[:, None])), np.sort(phrase_keys(reader.initials[several]))

    def _by_form(self, phrases: Ints, keys: Keys, lengths: Ints) -> Floats:
        reader = self._reader
        spellings, several = reader.spellings(phrases[:, :_WORDS_READ]), lengths > 1
        singles, runs, named = self._spellings
        capitals, initials = self._acronyms
        return _block(
            _LENGTHS[np.minimum(lengths, LENGTH_CLASSES + 1) - 1],
            (places(singles, spellings) >= 0) & several,
            (places(runs, spellings) >= 0) & ~several,
            places(named, spellings) >= 0,
            (places(capitals, phrase_keys(reader.initials[phrases[:, :_WORDS_READ]])) >= 0) & several,
            (places(initials, spellings) >= 0) & ~several,
        )

    @cached_property
    def _anchors(self) -> Floats:
        """Vectors of: title, text, channel, what sets the video apart, neighbours' tags, own tags."""
        memory, profile, precedent = self._memory, self._profile, self.precedent
        comparable = self._reader.knows_meaning == memory.own_reader.knows_meaning
        voted = precedent.weights[:, _WORD_VOTES[:2]].T @ memory.tagging_vectors
        own = unit(self._reader.phrase_vectors(self._own_phrases))
        channel = np.vstack([memory.centre, profile.vector - memory.centre, voted]) * comparable
        return unit(np.vstack([profile.title_vector, profile.vector, channel, own.sum(axis=0), own]))

    def _by_meaning(self, vectors: Floats) -> Floats:
        cosines = vectors @ self._anchors.T
        return _block(cosines[:, :7], cosines[:, 7:].max(axis=1, initial=0)) * 3

    def _as_tag(self, keys: Keys, lengths: Ints) -> Floats:
        precedent = self.precedent
        tags = places(self._memory.tag_keys, keys)
        uses = rows_at(precedent.tag_uses, tags)
        tags[uses == 0] = -1  # a tag that only hidden videos have must look like any other phrase
        outcomes = rows_at(precedent.outcomes[0], tags)
        classes = np.minimum(lengths, LENGTH_CLASSES) - 1
        return _block(
            uses > 0,
            np.log1p(uses) / 2,
            _root(rows_at(precedent.tag_votes, tags)) * 2,
            np.sqrt(rows_at(precedent.associations, tags)) * 2,
            _rates(outcomes) * 2,
            outcomes[:, 1::2] / (uses[:, None] + 0.5),
            np.sqrt(precedent.habits[-2 * LENGTH_CLASSES :].reshape(2, -1).T[classes]) * 2,
        )

    @cached_property
    def _setting(self) -> Floats:
        """What is the same for all of the video's candidates."""
        document, precedent = self._document, self.precedent
        habits, uses, own = precedent.habits, precedent.tag_uses, len(self._own_phrases)
        tended = len(precedent.videos) > 0
        known_own = rows_at(uses, precedent.own_tags) > 0
        return np.array(
            [
                *np.log1p(np.minimum(np.diff(document.bounds), _LONGEST_SEEN)) / [2, 4, 6],
                self._reader.knows_meaning,
                bool(UNSPACED.search(document.video.title)),
                tended,
                np.log1p(len(precedent.videos)) / 3,
                np.log1p(self._others) / 4,
                np.log1p(habits[0]) / 2,
                *np.sqrt(habits[1:8] / (habits[0] + 0.5)),
                uses[uses > 1].sum() / (uses.sum() + 1),
                precedent.similarity[precedent.videos].max(initial=0) * 2,
                precedent.title_similarity.max(initial=0),
                np.log1p(precedent.days_apart.min()) / 4 if tended else 0,
                own > 0,
                np.log1p(own) / 2,
                min(1.5, own / (habits[0] + 1)) * tended,
                known_own.sum() / (own + 1),
                precedent.tag_similarity.max(initial=0),
            ],
            np.float32,
        )
