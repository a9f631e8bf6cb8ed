"""The parts of a video's text that are not about the video: sponsor reads, links and the channel's footer."""

import re
from collections.abc import Iterable

import numpy as np

from ..arrays import Ints, Keys, Mask, joined, places
from ..text.document import LINK_MARK, Document
from ..text.words import Gap

_SPONSOR_WORDS = (
    "sponsor sponsors sponsored sponsoring sponsorship coupon promo affiliate patreon patrocinado"
    " patrocinador patrocinio patrocínio cupom cupón sponsorisé sponsorisée gesponsert rabattcode werbung"
)
_SPONSOR_READ = (25, 130)  # words before and after the cue
_PLUG_REACH, _MOST_PLUGS = 25, 8
_OFFER = re.compile(
    r"sponsor|affiliate|#ad\b|% off|discount|use code|promo|free trial|for free|\bdeal\b|internship"
)
_HOST = re.compile(r"https?://([a-z0-9.-]+)")
_LONGEST_OFFER = 400
_LONGEST_ADVERT = 45  # words; a longer run without punctuation is a whole description
_FOOTER_SHARE = 0.2
_FEWEST_FOOTERS = 3


def _sentences(document: Document) -> tuple[Ints, Keys]:
    """The sentence that each word of the description is in, and a key for each sentence."""
    description = slice(document.title_end, document.description_end)
    opens = document.gaps[description] == Gap.SENTENCE
    opens[:1] = True
    if not len(opens):
        return np.zeros(0, int), np.zeros(0, np.uint64)
    return opens.cumsum() - 1, np.add.reduceat(document.word_keys[description], np.flatnonzero(opens))


def find_footer(documents: Iterable[Document]) -> Keys:
    """Sorted keys of the sentences that many of a channel's descriptions repeat."""
    sentences = [np.unique(_sentences(document)[1]) for document in documents]
    keys, counts = np.unique(joined(sentences, np.uint64), return_counts=True)
    return keys[counts >= max(_FEWEST_FOOTERS, _FOOTER_SHARE * len(sentences))]


def _sponsor_names(document: Document) -> Mask:
    """Where the text names a site that the description links to with an offer, unless the title does too."""
    lines = document.video.description.lower().splitlines()
    offers = (line for line in lines if len(line) < _LONGEST_OFFER and "://" in line and _OFFER.search(line))
    names = {name for line in offers for host in _HOST.findall(line) for name in host.split(".")[:-1]}
    rows = {document.reader.table.row(name) for name in names} - set(
        document.words[: document.title_end].tolist()
    )
    return np.isin(document.words, list(rows)) if rows else np.zeros(document.length, bool)


def find_advertising(document: Document, footer: Keys) -> Mask:
    marked = _sponsor_names(document)
    title_end, description_end = document.title_end, document.description_end
    spoken = np.flatnonzero(marked[description_end:]) + description_end
    # A name that keeps coming up is a subject, and what is said around it too.
    for place in spoken.tolist() if len(spoken) <= _MOST_PLUGS else ():
        marked[max(description_end, place - _PLUG_REACH) : place + _PLUG_REACH] = True
    cues = np.flatnonzero(document.says(_SPONSOR_WORDS))
    if len(cues) and cues[0] < title_end:  # then sponsorship is the subject
        cues = cues[:0]
    for cue in cues[cues >= description_end].tolist():
        marked[max(description_end, cue - _SPONSOR_READ[0]) : cue + _SPONSOR_READ[1]] = True
    if description_end > title_end:
        sentences, keys = _sentences(document)
        written = document.text[: document.transcript_offset]
        links = np.cumsum([len(part) + 1 for part in written.split(LINK_MARK)[:-1]], dtype=int)
        anchors = np.append(document.ends.searchsorted(links) - 1, cues) - title_end
        flagged = np.zeros(len(keys), bool)
        flagged[sentences[anchors[(anchors >= 0) & (anchors < len(sentences))]]] = True
        flagged &= np.bincount(sentences) <= _LONGEST_ADVERT
        offered = np.isin(sentences, sentences[cues[cues < description_end] - title_end]) & flagged[sentences]
        flagged |= places(footer, keys) >= 0
        marked[title_end:description_end] |= flagged[sentences] & (
            offered | (document.gaps[title_end:description_end] != Gap.HASHTAG)
        )
    return marked
