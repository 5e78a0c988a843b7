"""Makes the files that a sandboxed build leaves safe for Arena to copy."""

import os
import stat
from pathlib import Path

from arena.limits import MAX_DEPTH

MAX_BYTES = 2 << 30
MAX_FILES = 200_000
MAX_PATH_BYTES = 1000


def tidy_products(root: Path) -> str | None:
    """Delete special files and reset permissions. If the build left too much, return a message that says so.

    No link is followed, here or in the copy. In the sandbox a link reaches only what is shown there.
    """
    pending, size, count = [(root, 0)], 0, 0
    while pending:
        folder, depth = pending.pop()
        folder.chmod(0o755)
        for path in folder.iterdir():
            if depth > MAX_DEPTH or len(os.fsencode(path.relative_to(root))) > MAX_PATH_BYTES:
                return f"left folders over {MAX_DEPTH} deep, or paths of over {MAX_PATH_BYTES:,} bytes."
            found = path.lstat()
            size, count = size + found.st_size, count + 1
            if size > MAX_BYTES or count > MAX_FILES:
                return f"left over {MAX_BYTES >> 30} GiB or {MAX_FILES:,} files."
            if stat.S_ISDIR(found.st_mode):
                pending.append((path, depth + 1))
            elif stat.S_ISREG(found.st_mode):
                path.chmod(0o755 if found.st_mode & stat.S_IXUSR else 0o644)
            elif not stat.S_ISLNK(found.st_mode):
                path.unlink()
    return None
