"""A folder of exported pages. An export replaces only the pages that one of its own kind wrote."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arena.errors import InputError
from arena.textfile import OUTPUT_MARK
from arena.views.files.writing import DRAFT_SUFFIX, write_file
from arena.views.html.addresses import FOLDERS, INDEX, is_address

SITE = f"{OUTPUT_MARK} for a site; the next export replaces this file"
FEEDBACK = f"{OUTPUT_MARK} as one team's feedback; the next export replaces this file"


class PageFolder(NamedTuple):
    path: Path
    mark: str
    """This is `SITE` or `FEEDBACK`."""

    @property
    def has_index(self) -> bool:
        return self._is_ours(self.path / INDEX)

    def clear(self) -> None:
        """Remove an earlier export first, so that even an interrupted one leaves none of its private pages."""
        try:
            folders = [
                each for each in (*(self.path / name for name in FOLDERS), self.path) if os.path.lexists(each)
            ]
            ours = []
            for path in [path for each in folders for path in each.iterdir()]:
                if is_address(path.relative_to(self.path).as_posix()):
                    if not self._is_ours(path):
                        raise _in_the_way(path)
                    ours.append(path)
                # A killed export may have left a draft.
                elif path.match(".*.html*.part") and (
                    path.name.endswith(DRAFT_SUFFIX) or self._is_ours(path)
                ):
                    ours.append(path)
            for path in ours:
                path.unlink()
        except OSError as error:
            raise InputError(
                f"cannot be replaced: {error.strerror}. Export to another folder.", file=error.filename
            ) from None

    def write(self, address: str, page: str) -> None:
        path = self.path / address
        if os.path.lexists(path):  # It came during the export, or the disk ignores letter case.
            raise _in_the_way(path)
        with suppress(OSError):  # The attempt to write the file will report the cause.
            path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, page.replace(OUTPUT_MARK, self.mark, 1))

    def _is_ours(self, path: Path) -> bool:
        with suppress(OSError):
            if path.is_file() and not path.is_symlink():
                with path.open("rb") as file:
                    return self.mark.encode() in file.read(200)
        return False


def team_folders(folder: Path, pattern: str) -> list[PageFolder]:
    """The folders that match a pattern, and hold a team's feedback."""
    found = (PageFolder(index.parent, FEEDBACK) for index in folder.glob(f"{pattern}/{INDEX}"))
    return [each for each in found if each.has_index]


def _in_the_way(path: Path) -> InputError:
    return InputError(
        "is in the way, and no export wrote it. Move it, or export to another folder.", file=path
    )
