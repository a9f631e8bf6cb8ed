"""How widely a phrase is used as a tag across channels, as counts in hashed buckets that hold no text."""

from enum import IntEnum

import numpy as np

from ..arrays import Floats, Ints, Keys

BUCKET_BITS = 24
MOST_COUNTED = 255
FEWEST_FOR_PAIRS = 4
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Count(IntEnum):
    """What a bucket counts channels for."""

    TAG = 1  # uses the phrase as a tag
    TITLE = 2  # has the phrase in a title
    TAG_WORD = 3  # has the word in a tag
    TAG_PAIR = 4  # has the two words side by side in a tag
    TITLE_AND_TAG = 5  # has the phrase in a title, and uses it as a tag
    CUE = 6  # has the word in the title or tags of a sampled video
    CUED_TAG = 7  # has the tag on a sampled video
    CUE_AND_TAG = 8  # has both on the same video


def buckets(keys: Keys, count: Count) -> Ints:
    return np.asarray((keys + np.uint64(count << 30)) * _MIXER >> np.uint64(64 - BUCKET_BITS), np.int64)


def spread(prior: Ints, keys: Keys, count: Count) -> Floats:
    """Zero below two channels: what one channel does says nothing of others."""
    return np.log(np.maximum(prior[buckets(keys, count)], 1), dtype=np.float32)


def pair_buckets(cues: Keys, tags: Keys) -> Ints:
    """A row for each cue word and a column for each tag."""
    return buckets(cues[:, None] * _MIXER + tags, Count.CUE_AND_TAG)


def suggested_by(prior: Ints, cues: Keys, tags: Keys) -> Floats:
    """How often other channels put each tag on a video with one of these words: highest, mean, overall."""
    with_cue, with_tag = prior[buckets(cues, Count.CUE)], prior[buckets(tags, Count.CUED_TAG)]
    known_cues, known_tags = with_cue > 0, np.flatnonzero(with_tag >= FEWEST_FOR_PAIRS)
    together = np.minimum(prior[pair_buckets(cues[known_cues], tags[known_tags])], with_tag[known_tags])
    shares = np.minimum(together, with_cue[known_cues, None]) / (with_cue[known_cues, None] + np.float32(3))
    # A count that has reached the top of its byte belongs to a word so common that it points nowhere.
    shares[with_cue[known_cues] == MOST_COUNTED] = 0
    found = np.zeros((len(tags), 3), np.float32)
    found[known_tags, 0] = 3 * np.sqrt(shares.max(axis=0, initial=0))
    found[known_tags, 1] = 6 * np.sqrt(shares.sum(axis=0) / (len(shares) + 2))
    found[:, 2] = np.log1p(with_tag, dtype=np.float32) / 2
    return found
