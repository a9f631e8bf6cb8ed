"""Sentence vectors for English, from all-MiniLM-L6-v2. The model is downloaded when it is first needed."""

import os
from collections.abc import Sequence
from functools import cache, lru_cache
from hashlib import blake2b
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from tokenizers import Tokenizer, Truncation

from ...schema.errors import InputError
from ..arrays import Floats, unit

DIMENSIONS = 384
_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # the shipped weights were fitted to this one
_NETWORK, _VOCABULARY = "onnx/model_quantized.onnx", "tokenizer.json"
_MOST_TOKENS = 32  # more cost time and match no better
_TEXTS_KEPT = 10_000


def _download(folder: Path, name: str) -> None:
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(_REPOSITORY, name, revision=_REVISION, local_dir=folder)
    except Exception as error:  # the hub's, its HTTP client's and the disk's errors share no other base
        raise InputError(
            f"Cannot download the model that matches trends into {folder} ({type(error).__name__}): "
            f"try again, or save {_NETWORK} and {_VOCABULARY} from https://huggingface.co/{_REPOSITORY} "
            "in a folder and name it in TAGTIDE_SENTENCE_MODEL."
        ) from None


class SentenceEncoder:
    def __init__(self, folder: Path) -> None:
        for name in (_VOCABULARY, _NETWORK):
            if not (folder / name).is_file():
                _download(folder, name)
        # ONNX Runtime reports to Microsoft from the moment it is imported, unless this is set.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(folder / _NETWORK, options, ["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(str(folder / _VOCABULARY))
        except Exception as error:
            raise InputError(
                f"The model in {folder} is damaged ({type(error).__name__}): "
                f"delete {_NETWORK} and {_VOCABULARY} there, and they are downloaded again."
            ) from None
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._remembered = lru_cache(maxsize=_TEXTS_KEPT)(self._vector)

    def _vector(self, text: str) -> Floats:
        """One text a call, since a quantized model's output changes with the other texts in its batch."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return unit(self._session.run(None, inputs)[0][0].mean(axis=0))

    def noted(self, text: str, note: bytes) -> tuple[Floats, bytes]:
        """The text's vector, and a note to store. Given that note again, it does not run the network."""
        mark = blake2b(f"{_REVISION}{_MOST_TOKENS}{text}".encode(errors="replace"), digest_size=8).digest()
        if not note.startswith(mark):
            note = mark + self._vector(text).astype("<f2").tobytes()
        return np.frombuffer(note, "<f2", offset=len(mark)).astype(np.float32), note

    def vectors(self, texts: Sequence[str]) -> Floats:
        return np.array(list(map(self._remembered, texts)), np.float32).reshape(-1, DIMENSIONS)


@cache
def sentence_encoder(folder: str | None = None) -> SentenceEncoder:
    default = user_cache_path("tagtide") / "all-MiniLM-L6-v2"
    return SentenceEncoder(Path(folder).expanduser() if folder else default)
