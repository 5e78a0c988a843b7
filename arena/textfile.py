"""The one place where a user's file becomes text."""

import json
import stat
from pathlib import Path

from arena.errors import InputError
from arena.system import files

OUTPUT_MARK = "Written by Arena"
"""Arena puts this in the first 200 bytes of each .json, .xml, .html or .md file that it writes for a user."""
_ARCHIVE_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")
"""The first bytes of a zip (which includes .xlsx, .ods and .docx), an old Office file and a gzipped file."""


def read_text(path: Path, max_bytes: int, *, fallback: str | None = None, pipe_ok: bool = True) -> str:
    """Read a file in a Unicode encoding, or else in the one-byte `fallback`. The lines then end in LF."""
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
    text = with_lf(_decode(path, data, fallback)).lstrip("\ufeff")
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
    encoding: str = json.detect_encoding(data)  # It goes by the byte-order mark, or else by zero bytes.
    name = encoding.upper().removesuffix("-SIG")
    # One line of UTF-8 rules out the fallback, or a file in two encodings would spell a name in two ways.
    if fallback and encoding == "utf-8" and not data.isascii():
        encoding = encoding if any(map(_is_utf8_beyond_ascii, data.splitlines())) else fallback
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = with_lf(error.object[: error.start].decode(encoding)).count("\n") + 1
        message = f"is not {name} text. Check this line for damage, and save the whole file as UTF-8."
        raise InputError(message, file=path, line=line) from None


def _is_utf8_beyond_ascii(line: bytes) -> bool:
    return not line.isascii() and line.decode(errors="ignore").encode() == line


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
