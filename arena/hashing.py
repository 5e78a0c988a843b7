"""Stable hashes of JSON values and files. Stores keep them as ids and seeds, so they must never change."""

from hashlib import blake2b, file_digest
from pathlib import Path

import msgspec

_encode = msgspec.json.Encoder(order="deterministic").encode


def digest(*parts: object, size: int = 8) -> bytes:
    return blake2b(_encode(parts), digest_size=size).digest()


def hash_text(*parts: object, size: int = 8) -> str:
    return digest(*parts, size=size).hex()


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def hash_number(*parts: object) -> int:
    """A hash below 2**63, which SQLite can hold."""
    return int.from_bytes(digest(*parts)) >> 1
