"""The players' names in a table from elsewhere."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache

from arena.csv_table import CsvTable, quote

_DAMAGED_NAME = re.compile(
    r"(?is)#(N/A|NV|NAME\?|(REF|BEZUG|VALUE|WERT|NUM|ZAHL|NULL|DIV/0|SPILL|ÜBERLAUF|ERROR)!)|(Err|Fehler):5[0-9]{2}"
    r"|#{3,}|\?[? ]*|.*[\x00-\x1f\x7f-\x9f\ufffd].*"
)
"""This pattern matches a spreadsheet's error values, letters that were lost in saving, and control characters."""
_QUOTED = re.compile(r"""=?["'](.+?)["']?""")
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201a\u201c\u201d\u201e\u2010\u2013\u2014", "'''\"\"\"---")


class PlayerNames(dict[str, str]):
    """The player that each cell names. A lookup refuses a name that would split one player or merge two."""

    def __init__(self, table: CsvTable) -> None:
        self._table = table
        self._first_spellings: dict[str, tuple[str, int]] = {}

    def __missing__(self, cell: str) -> str:
        name = self[cell] = unicodedata.normalize("NFC", cell)  # macOS may store an accent apart.
        if _DAMAGED_NAME.fullmatch(name):
            raise self._table.error(
                f"the name {quote(name)} is a spreadsheet's error value, or has lost or unprintable letters, "
                "so it may stand for several players. Retype it, and save the file as UTF-8."
            )
        other, line = self._first_spellings.setdefault(simplified(name), (name, self._table.line))
        if other != name:
            raise self._table.error(
                f"{quote(name)} differs from {quote(other)} on line {line} only in case, spacing, "
                "punctuation or encoding. Spell them alike if they are one player, or else rename one."
            )
        return name


@lru_cache(maxsize=8192)
def simplified(name: str) -> str:
    """Remove the differences that typing, autocorrection and a wrong encoding make to a name."""
    with suppress(UnicodeError):  # The name may be UTF-8 that was opened as Windows-1252 and saved again.
        name = name.encode("cp1252").decode()
    visible = "".join(letter for letter in name if unicodedata.category(letter) != "Cf")
    plain = " ".join(visible.translate(_TYPOGRAPHY).casefold().split())
    return quoted[1] if (quoted := _QUOTED.fullmatch(plain)) else plain
