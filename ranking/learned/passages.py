"""The subjects of a long stream's passages, each of which is too small a part of the whole to stand out."""

from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from ...schema.transcript import Transcript
from ..arrays import Floats, best, look_up
from .candidates import Candidates, Origin
from .network import chance
from .rounds import FirstRound
from .weights import Weights

_LONG = 8000  # words, about 50 minutes of speech
_PASSAGE = 2000
_SUBJECTS_A_PASSAGE = 2
_FEWEST_MENTIONS = 3
_PROMISE_WORTH = 0.002
_MOST_CHANCE = 0.12  # so that they follow the subjects of the whole


def _subjects(whole: FirstRound, speech: str, weights: Weights) -> tuple[Candidates, Floats]:
    video = replace(
        whole.document.video, description="", language=whole.reader.language, transcript=Transcript(speech)
    )
    passage = FirstRound(video, whole.precedent.memory, weights.prior)
    candidates = passage.candidates
    here, overall = (np.diff(part.document.find(candidates.keys))[:, 2] for part in (passage, whole))
    said = (here >= _FEWEST_MENTIONS) & np.isin(candidates.origins, [Origin.TEXT, Origin.VOCABULARY])
    # The network expects a subject to be in the title, so how much the passage dwells on it counts as well.
    keys, _, _, promise = passage.precedent.profile.phrases
    chances = chance(weights.networks.first.log_odds(passage.signals))
    chances += _PROMISE_WORTH * look_up(keys, promise, candidates.keys)
    chances *= said * here / np.maximum(overall, 1)
    chosen = best(chances, _SUBJECTS_A_PASSAGE)
    return candidates.take(chosen), _MOST_CHANCE * np.tanh(chances[chosen] / _MOST_CHANCE)


def with_passage_subjects(
    whole: FirstRound, candidates: Candidates, chances: Floats, weights: Weights
) -> tuple[Candidates, Floats]:
    """A phrase that is among the candidates already keeps the higher of its two chances."""
    document = whole.document
    starts = document.starts[document.description_end :]
    if len(starts) < _LONG:
        return candidates, chances
    cuts = starts[np.linspace(0, len(starts), len(starts) // _PASSAGE, endpoint=False, dtype=int)].tolist()
    for start, end in pairwise([*cuts, len(document.text)]):
        subjects, theirs = _subjects(whole, document.text[start:end], weights)
        candidates, chances = candidates.followed_by(subjects), np.concatenate([chances, theirs])
    order = np.argsort(-chances, kind="stable")
    kept = order[np.sort(np.unique(candidates.keys[order], return_index=True)[1])]
    return candidates.take(kept), chances[kept]
