"""Each candidate's chance of being a tag that the creator would choose."""

import numpy as np

from ..arrays import Floats, look_up
from .memory import is_standing
from .network import chance
from .rounds import SecondRound
from .tutoring import networks_for
from .weights import Networks

_MOST_APPROVAL = 0.5  # in log odds; approvals are often made in bulk, so they must not compound
_ENOUGH_SPECIFIC = 3
_OWN_TAG_WORTH = 0.5


def _decided(scored: SecondRound, uses: Floats) -> Floats:
    """How decisions on other videos move each tag's log odds, weighed against the channel's use of it."""
    memory = scored.first.precedent.memory
    approved, rejected = look_up(memory.decided, memory.verdicts, scored.candidates.keys).T
    return np.asarray(np.minimum(np.log((uses + approved + 1.5) / (uses + rejected + 1.5)), _MOST_APPROVAL))


def chances_of(scored: SecondRound, shipped: Networks) -> Floats:
    precedent = scored.first.precedent
    uses = look_up(precedent.memory.tag_keys, precedent.tag_uses, scored.candidates.keys)
    decided = _decided(scored, uses)
    by_text = chance(shipped.untagged.log_odds(scored.signals) + decided)
    if not (tagged := len(precedent.videos)):
        return by_text
    networks = networks_for(precedent, shipped.tended)
    by_habit = chance(sum(network.log_odds(scored.signals) for network in networks) / len(networks) + decided)
    # A channel that only repeats its standing tags has the most to gain, and no habit to follow.
    own = len(scored.first.own_keys) - is_standing(precedent.tag_uses[precedent.own_tags], tagged).sum()
    specific = by_habit[~is_standing(uses, tagged)].sum() + _OWN_TAG_WORTH * own
    text_share = max(0, 1 - specific / _ENOUGH_SPECIFIC)
    return np.asarray(by_habit + (1 - by_habit) * text_share * by_text * (uses == 0))
