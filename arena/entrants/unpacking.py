"""Finds the bot in an archive or a folder, as people send them."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from arena.entrants.archives import is_archive, unpack
from arena.entrants.sources import check_depth, is_bot_material
from arena.errors import InputError, reading_bot_files
from arena.pathnames import slashed

_DOCUMENT = re.compile(
    r"(?i)\..*|(readme|licen[cs]e)[^.]*|thumbs\.db|desktop\.ini"
    r"|.*\.(pdf|docx?|pptx?|xlsx?|od[pst]|pages|rtf|md|markdown|rst|tex|txt|html?|png|jpe?g|gif|heic|mp4|mov)"
)


def unwrap(path: Path, words: Collection[str]) -> tuple[Path, dict[Path, str]]:
    """Go down through zips, and folders that only wrap another, to the bot itself.

    This stops above a folder that one of a command's `words` names. It also returns the folders that were
    unpacked, each with the path of its zip, for `as_sent`.
    """
    unpacked: dict[Path, str] = {}
    zips, depth, top = 0, 0, path
    while True:
        check_depth(depth, top)
        if is_archive(path):
            shown = as_sent(str(path), unpacked)
            if (zips := zips + 1) > 2:
                raise InputError("is a zip in a zip in a zip. Zip the bot's folder once.", file=shown)
            unpacked[path := unpack(path, shown)] = shown
        if not path.is_dir():
            return path, unpacked
        inside = [each for each in path.iterdir() if is_bot_material(each) and not _is_document(each)]
        if len(inside) != 1 or inside[0].is_symlink() or not (inside[0].is_dir() or is_archive(inside[0])):
            return path, unpacked
        if any(re.match(rf"(\./)?{re.escape(inside[0].name)}($|[./])", slashed(word)) for word in words):
            return path, unpacked
        path, depth = inside[0], depth + 1


def as_sent(text: str, unpacked: dict[Path, str]) -> str:
    """Rewrite the paths in a text so that they lead into the user's zips instead of the cache."""
    for folder, shown in unpacked.items():
        text = text.replace(str(folder), shown)
    return text


def is_only_documents(path: Path) -> bool:
    """Whether this is a document, or a folder or archive that holds some and nothing else."""
    with suppress(InputError), reading_bot_files():  # What cannot be opened may well be a bot.
        inner, _ = unwrap(path, ())
        inside = list(filter(is_bot_material, inner.iterdir())) if inner.is_dir() else [inner]
        return bool(inside) and all(map(_is_document, inside))
    return False


def _is_document(path: Path) -> bool:
    return bool(_DOCUMENT.fullmatch(path.name)) and (path.is_file() or path.name.startswith("."))
