"""Whether a file is there. pathlib, from Python 3.14 on, and os.path also answer no when they may not look."""

import errno
import stat
from pathlib import Path

from arena.errors import InputError

_NOT_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG, errno.EINVAL)
"""Windows gives the last for a name that no file can have."""


def exists(path: Path) -> bool:
    return _mode(path) is not None


def is_file(path: Path) -> bool:
    return stat.S_ISREG(_mode(path) or 0)


def _mode(path: Path) -> int | None:
    """Raise `InputError` if the answer cannot be known."""
    try:
        return path.stat().st_mode
    except ValueError:  # No file can have this name.
        return None
    except OSError as error:
        if error.errno in _NOT_THERE:
            return None
        raise InputError(
            f"cannot be read: {error.strerror}. Check the permissions of the folders that lead to it.",
            file=path,
        ) from None
