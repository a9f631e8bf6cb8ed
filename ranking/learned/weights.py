"""The weights that ship with tagtide: numbers only, in MessagePack."""

import gzip
from pathlib import Path

import msgspec
import numpy as np

from ..archive import pack, unpack
from .network import Network

_FORMAT = "weights"


class Networks(msgspec.Struct):
    first: Network
    tended: Network  # the second round, for a channel that has tags to learn from
    untagged: Network
    trends: Network


class Weights(msgspec.Struct):
    networks: Networks
    prior: np.ndarray

    @classmethod
    def load(cls, folder: Path) -> "Weights":
        networks, prior = (
            gzip.decompress((folder / name).read_bytes()) for name in ("networks.gz", "prior.gz")
        )
        return cls(unpack(networks, _FORMAT, Networks), np.frombuffer(prior, np.uint8))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "networks.gz").write_bytes(gzip.compress(pack(self.networks, _FORMAT), mtime=0))
        (folder / "prior.gz").write_bytes(gzip.compress(self.prior.tobytes(), mtime=0))
