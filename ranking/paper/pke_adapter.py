"""Extraction by pke itself, where it is installed."""

import logging
from functools import cache
from importlib.util import find_spec
from typing import Any, Literal

import numpy as np

from ...schema.errors import InputError
from ..multipartite import Keyphrases
from ..text.document import LINK_MARK, Document

PkeModel = Literal["MultipartiteRank", "TopicRank", "PositionRank"]
_MOST_CHARACTERS = 100_000  # pke takes about a minute for this much
_MOST_KEYPHRASES = 200


def pke_installed() -> bool:
    return find_spec("pke") is not None


@cache
def _parser(language: str) -> Any:
    import spacy

    names = sorted(name for name in spacy.util.get_installed_models() if name.startswith(f"{language}_"))
    if not names:
        raise InputError(f"pke needs a spaCy model for the language '{language}'; install one.")
    parser = spacy.load(names[0], disable=["ner", "textcat", "parser"])
    parser.add_pipe("sentencizer")
    return parser


def pke_keyphrases(document: Document, model: PkeModel, most: int) -> list[tuple[str, float]]:
    if not pke_installed():
        raise InputError("TAGTIDE_RANKER=pke needs pke and spaCy; install them as docs/ranking.md says.")
    import pke

    language = document.reader.language
    text = document.text[:_MOST_CHARACTERS].replace(LINK_MARK, " ").strip().replace("\n", ". ")
    extractor = getattr(pke.unsupervised, model)()
    # pke warns through the root logger about every short text.
    logging.disable(logging.WARNING)
    try:
        extractor.load_document(text, language=language, spacy_model=_parser(language))
        extractor.candidate_selection()
        if not extractor.candidates:
            return []
        extractor.candidate_weighting()
        return list(extractor.get_n_best(most))
    finally:
        logging.disable(logging.NOTSET)


def extract_with_pke(document: Document) -> Keyphrases:
    found = pke_keyphrases(document, "MultipartiteRank", _MOST_KEYPHRASES)
    reader = document.reader
    keys, firsts = np.unique(reader.keys(reader.phrases([text for text, _ in found])), return_index=True)
    scores = np.array([score for _, score in found])[firsts]
    edges = document.find(keys)
    counts = edges[:, 3] - edges[:, 0]
    present = counts > 0
    _, starts, lengths = document.occurrences
    first = edges[present, 0]
    return Keyphrases(keys[present], starts[first], lengths[first], counts[present], scores[present])
