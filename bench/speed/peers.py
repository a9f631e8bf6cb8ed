"""Prints the CPU seconds that a peer's extraction takes on a JSON list of texts. Loading is not counted.

It imports nothing of ours, so that any Python which has the peer can run it.
"""

import json
import logging
import sys
import time
from pathlib import Path


def load_yake():
    import yake

    return yake.KeywordExtractor(lan="en", n=3, top=20).extract_keywords


def load_pke():
    import pke
    import spacy

    parser = spacy.load("en_core_web_sm", disable=["ner", "textcat", "parser"])  # as pke loads it
    parser.add_pipe("sentencizer")

    def extract(text):
        extractor = pke.unsupervised.MultipartiteRank()
        extractor.load_document(text, language="en", spacy_model=parser)
        extractor.candidate_selection()
        extractor.candidate_weighting()
        return extractor.get_n_best(20)

    return extract


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    extract = {"yake": load_yake, "pke": load_pke}[sys.argv[1]]()
    texts = json.loads(Path(sys.argv[2]).read_bytes())
    started = time.process_time()
    for text in texts:
        extract(text)
    print(time.process_time() - started)
