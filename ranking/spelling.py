"""How a phrase of a video's text is written as a tag."""

import unicodedata
from collections import Counter

from .text.document import Document
from .text.grammar import Role
from .text.languages import ENGLISH
from .text.words import Case, Gap

_SPELLINGS_COMPARED = 5
_ORDINARY_ZIPF = 3.6
_LONGEST_ACRONYM = 4
_CAPITALISED_NOUNS = "de"


class Spelling:
    def __init__(self, document: Document) -> None:
        self._document = document
        title = document.cases[: document.title_end][document.content[: document.title_end]]
        self._headline = (title > Case.LOWER).sum() > 0.7 * len(title)
        # Automatic captions can be all in one case, which says nothing about names.
        spoken = document.cases[document.description_end :]
        self._cased_speech = 0.02 * len(spoken) < (spoken > Case.LOWER).sum() < 0.6 * len(spoken)

    def of(self, edges: list[int]) -> str | None:
        """The title's form, capitalised as running text has it. `edges` come from `Document.find`."""
        document = self._document
        title, description, transcript, end = edges
        if title == end:
            return None
        _, starts, lengths = document.occurrences
        running = slice(
            description, min(end if self._cased_speech else transcript, description + _SPELLINGS_COMPARED)
        )
        place = int(starts[title]), int(lengths[title])
        titled = document.written(*place).lower() if description > title else None
        uses: Counter[str] = Counter()
        places = {}
        for other in zip(starts[running].tolist(), lengths[running].tolist(), strict=True):
            form = document.written(*other)
            if document.gaps[other[0]] < Gap.BREAK and titled in (None, form.lower()):
                uses[form] += 1
                places[form] = other
        if uses:
            place = places[max(uses, key=uses.__getitem__)]
        return _tidy(self._recased(*place))

    def _is_shouted(self, place: int, word: str, ordinary: bool) -> bool:
        document = self._document
        if document.cases[place] != Case.UPPER or not word.isalpha() or len(word) == 1:
            return False
        if len(word) > _LONGEST_ACRONYM or not document.content[place]:
            return ordinary or len(word) > _LONGEST_ACRONYM + 1
        in_company = (document.cases[max(0, place - 1) : place + 2] == Case.UPPER).sum() > 1
        return ordinary and (len(word) == _LONGEST_ACRONYM or (len(word) == 3 and bool(in_company)))

    def _recased(self, start: int, length: int) -> str:
        """Undo shouting, and the capitals of a headline or a sentence's first word unless there is a name."""
        document = self._document
        written, language = document.written(start, length), document.reader.language
        if written.islower() and (self._cased_speech or start < document.description_end):
            return written
        english, named = language == ENGLISH, language == _CAPITALISED_NOUNS
        parts, done = [], int(document.starts[start])
        for place in range(start, start + length):
            begin, finish = int(document.starts[place]), int(document.ends[place])
            word, case, role = document.text[begin:finish], document.cases[place], document.roles[place]
            ordinary = bool(role < Role.NAME if english else document.zipf[place] >= _ORDINARY_ZIPF)
            habitual = document.gaps[place] >= Gap.BREAK or (self._headline and place < document.title_end)
            plain = in_name = word
            if self._is_shouted(place, word, ordinary):
                plain, in_name = word.lower(), word.capitalize() if role or place == start else word.lower()
                named |= not ordinary
            elif case == Case.CAPITAL and len(word) == 1 and word != "A":
                named |= word != "I" and document.next_gaps[place] == Gap.HYPHEN  # T-Rex
            elif case == Case.CAPITAL:
                plain = word.lower()
                named |= not (english and ordinary and habitual)
            elif case == Case.MIXED:
                named |= not word[:-1].isupper()  # LLMs
            elif role == Role.NAME and place >= document.description_end and not self._cased_speech:
                plain = in_name = (
                    word.capitalize() if case == Case.LOWER and document.zipf[place] <= 5 else word
                )
            between = document.text[done:begin]
            parts.append((between + plain, between + in_name))
            done = finish
        return "".join(in_name if named else plain for plain, in_name in parts)


def _tidy(phrase: str) -> str:
    """Drop what a title puts between clauses: commas, brackets, emoji."""
    if phrase.replace(" ", "").isalnum() and phrase.isascii():
        return " ".join(phrase.split())
    normal = unicodedata.normalize("NFKC", phrase)
    kept = (
        c if c in ".-'’&+#/・\u200c\u200d" or unicodedata.category(c)[0] in "LNM" else " " for c in normal
    )
    words = (word.lstrip("#") for word in "".join(kept).replace("\ufe0f", "").split())
    return " ".join(word for word in words if word.strip(".-'’/"))
