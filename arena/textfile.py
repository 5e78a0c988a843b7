"""The one place where a user's file becomes text."""

import codecs
from pathlib import Path

from arena.errors import InputError

MAX_BYTES = 8 << 20


def read_text(path: Path, *, max_bytes: int = MAX_BYTES, fallback: str | None = None) -> str:
    """Read UTF-8, or UTF-16 with a byte-order mark, or else the `fallback` encoding. Lines end in LF."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}. Check the path.", file=path) from None
    if len(data) > max_bytes:
        raise InputError(f"is larger than the limit of {max_bytes >> 20} MiB. Check the path.", file=path)
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        if fallback is None:
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError("is not UTF-8 text. Save it as UTF-8.", file=path, line=line) from None
        text = data.decode(fallback, errors="replace")
    if "\0" in text:
        raise InputError("is not a text file. Save it as plain text in UTF-8.", file=path)
    return text.replace("\r\n", "\n").replace("\r", "\n")
