"""Patterns such as "X tutorial" or "things to do in X": what a tag adds to a subject."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ..text.document import NEGATIONS
from ..text.words import UNSPACED

SLOT = "\x1f"
_LONGEST_ADDITION = 4

# What people add to a subject when they search. A channel's own patterns come on top of these.
_COMMON = {
    "en": """X tutorial, X for beginners, learn X, X course, X explained, what is X, X review, X unboxing,
        X tips, X tricks, X hacks, X ideas, X guide, X basics, X news, X update, X recipe, how to make X,
        how to use X, best X, new X, easy X, diy X, X challenge, X gameplay, X trailer, X reaction, X lyrics,
        X music, X song, X live, X highlights, X interview, X documentary, history of X, X history, X facts,
        X travel, X vlog, X workout, X training, X test, X examples, X questions,
        X programming, X project, X tools, X lesson, X video, X comparison, introduction to X, X analysis""",
    "es": """X gameplay, X español, X en español, X letra, X en vivo, X tutorial, X trailer, receta de X,
        X noticias""",
    "pt": "X gameplay, X letra, X ao vivo, X tutorial, X trailer, receita de X, X dicas, X música",
    "fr": "X fr, X gameplay, X français, X paroles, tuto X, X bande annonce, recette X, X avis",
    "de": "X deutsch, X gameplay, X german, X tutorial, X trailer, X rezept, X test, X tipps",
    "it": "X ita, X gameplay, X testo, X tutorial, X trailer, ricetta X, X recensione",
    "hi": "X new song, X song, X in hindi, X video, X trailer, X gameplay, X recipe",
    "ja": "X 実況, X 攻略, X 解説, X 切り抜き, X レシピ, X レビュー, X 最新",
}


def common_patterns(language: str) -> list[str]:
    listed = _COMMON.get(language, "")
    return [" ".join(pattern.split()).replace("X", SLOT) for pattern in listed.split(",") if pattern]


def fill(pattern: str, subject: str) -> str:
    return pattern.replace(SLOT, subject)


def join_words(first: str, second: str) -> str:
    return first + second if UNSPACED.match(first[-1]) and UNSPACED.match(second) else f"{first} {second}"


def patterns_in(
    tag: str, spans: Sequence[tuple[int, int]], in_title: Sequence[bool], content: Sequence[bool]
) -> Iterator[str]:
    """The tag with each run of title words cut out. A tag that is all title words is cut at every gap."""
    count = len(spans)
    if all(in_title):
        slots = [slot for cut in range(1, count) for slot in ((0, cut), (cut, count))]
    else:
        runs = [list(run) for inside, run in groupby(range(count), in_title.__getitem__) if inside]
        slots = [(run[0], run[-1] + 1) for run in runs]
    for start, end in slots:
        while start < end and not content[start]:
            start += 1
        while start < end and not content[end - 1]:
            end -= 1
        if start < end and 0 < count - (end - start) <= _LONGEST_ADDITION:
            head, tail = tag[: spans[start][0]], tag[spans[end - 1][1] :]
            negates = head.lower().rstrip().rpartition(" ")[2] in NEGATIONS.split()
            if not negates and all(
                side == "" or side.replace(" ", "").isalnum() or not side.isascii() for side in (head, tail)
            ):
                yield f"{head}{SLOT}{tail}".lower()
