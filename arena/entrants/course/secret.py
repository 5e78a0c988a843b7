"""The secret that keeps a reader of a published site from finding students' ids by trying them all.

Pseudonyms and match ids are hashes of those ids, and all else that goes into them is public.
"""

import secrets
from collections.abc import Callable
from pathlib import Path

from arena.errors import InputError
from arena.textfile import read_text

SECRET_FILE = "roster.key"
_MAX_BYTES = 1 << 20


def class_secret(folder: Path, warn: Callable[[str], None]) -> str:
    """Read it from the tournament's folder, where the first use puts it."""
    file = folder / SECRET_FILE
    if not file.exists():
        try:
            file.write_text(secrets.token_hex(16) + "\n")
        except OSError as error:
            raise InputError(
                f"cannot be written: {error.strerror}. A roster needs it, so check the folder's permissions.",
                file=file,
            ) from None
        warn(
            f"made {file}, which hides the students' ids in a published site. Keep it, and keep it private: "
            "with another, the pseudonyms change and the class's matches are played again."
        )
    if not (secret := read_text(file, _MAX_BYTES, pipe_ok=False).strip()):
        raise InputError("is empty. Restore it, or remove it to get a new one.", file=file)
    return secret
