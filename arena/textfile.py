"""The one place where a user's file becomes text."""

import json
import stat
from pathlib import Path

from arena.errors import InputError
from arena.system import files

_ARCHIVE_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")
"""How a zip (also .xlsx, .ods and .docx), an old Office file and a gzipped file begin."""


def read_text(path: Path, max_bytes: int, *, fallback: str | None = None, pipe_ok: bool = True) -> str:
    """Read Unicode text, or else the one-byte `fallback` encoding. No byte is replaced. Lines end in LF."""
    try:
        data = _read_bytes(path, max_bytes + 1, pipe_ok)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}. Check the path.", file=path) from None
    if len(data) > max_bytes:
        raise InputError(f"is larger than the limit of {max_bytes >> 20} MiB. Check the path.", file=path)
    if data.startswith(_ARCHIVE_MARKS):
        raise InputError(
            "is a workbook, document or archive, not text. Unpack it, or save it as plain text (a table as CSV).",
            file=path,
        )
    text = _with_lf(_decode(path, data, fallback)).lstrip("\ufeff")
    if "\0" in text:
        raise InputError(
            "holds a zero byte, so it is not text, or partly UTF-16. Save all of it as plain text in UTF-8.",
            file=path,
            line=text.count("\n", 0, text.index("\0")) + 1,
        )
    return text


def _read_bytes(path: Path, count: int, pipe_ok: bool) -> bytes:
    mode = path.stat().st_mode
    if stat.S_ISREG(mode) or stat.S_ISDIR(mode):  # Opening a folder raises the error that explains it.
        with path.open("rb") as file:
            return file.read(count)
    if not (pipe_ok and stat.S_ISFIFO(mode)):
        kind = "pipe" if stat.S_ISFIFO(mode) else "device"
        raise InputError(f"is a {kind}, not a file. Save the text in a file.", file=path)
    if data := files.read_pipe(path, count):
        return data
    raise InputError("is a pipe that nothing was written to. Check what should feed it.", file=path)


def _decode(path: Path, data: bytes, fallback: str | None) -> str:
    # By the byte-order mark, or else by the zero bytes of the first characters.
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = _line_of(error, encoding)
    if encoding != "utf-8":
        name = encoding.upper().removesuffix("-SIG")
        message = f"begins as {name} text, but is damaged or changes its encoding here. Mend it and save it as UTF-8."
        raise InputError(message, file=path, line=line)
    if fallback:
        # Read in one encoding, a file that mixes two would spell one name in two ways.
        if any(not each.isascii() and _is_utf8(each) for each in data.splitlines()):
            message = (
                "is not UTF-8 text, although other lines are. Retype its accents, and save the file as UTF-8."
            )
            raise InputError(message, file=path, line=line)
        try:
            return data.decode(fallback)
        except UnicodeDecodeError as error:
            line = _line_of(error, fallback)
    raise InputError("is not UTF-8 text. Save it as UTF-8.", file=path, line=line)


def _line_of(error: UnicodeDecodeError, encoding: str) -> int:
    return _with_lf(error.object[: error.start].decode(encoding)).count("\n") + 1


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
