"""Channel models as bytes. MessagePack holds only data, so reading a model cannot run code."""

import zlib
from typing import Any, TypeVar

import msgspec
import numpy as np

from ..schema.errors import UnreadableModelError

Record = TypeVar("Record")


def _array_parts(value: Any) -> tuple[str, tuple[int, ...], bytes]:
    return value.dtype.str, value.shape, value.tobytes()


def _array(_: type, parts: Any) -> Any:
    dtype, shape, data = parts
    return np.frombuffer(data, dtype).reshape(shape)


def pack(record: msgspec.Struct, version: str) -> bytes:
    body = msgspec.msgpack.encode(record, enc_hook=_array_parts)
    return _seal(body, version) + body


def unpack(blob: bytes, version: str, kind: type[Record]) -> Record:
    body = memoryview(blob)[4:]
    if bytes(blob[:4]) != _seal(body, version):
        raise UnreadableModelError(
            "The stored channel model is damaged or from another version of the ranker."
        )
    return msgspec.msgpack.decode(body, type=kind, dec_hook=_array)


def _seal(body: bytes | memoryview, version: str) -> bytes:
    return zlib.crc32(body, zlib.crc32(version.encode())).to_bytes(4)
