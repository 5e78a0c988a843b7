"""What a score or a name in a table of results means, also after a spreadsheet has been at it."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache

_NUMBER = re.compile(r"\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_BETWEEN_POINTS = re.compile("(?<![eE])[-\u2010-\u2014\u2212:]")
_KEPT_AS_TEXT = re.compile('\'(.*)|="(.*)"')
"""The two ways to stop a spreadsheet from making a date of 1-0."""
_DATE = re.compile(
    r"(?i)([0-9]{1,2}\W{1,2})?(jan|jän|feb)[a-z]*(\W{1,2}[0-9]{1,4})?"  # 2-Jan, Jan-00, 01. Feb
    r"|[0-9]{1,4}([-./])[0-9]{1,2}\4[0-9]{1,4}( [0-9:]+)?|0[12][./]0[12]\.?"
    r"|(3652[56]|4[0-9]{4})"  # a date's serial number
)
_LOST_NAME = re.compile(
    r"(?i)#(N/A|NV|(NAME)\?|(REF|BEZUG|VALUE|WERT|NUM|ZAHL|NULL|DIV/0|SPILL|ÜBERLAUF|ERROR)!)|(Err|Fehler):5[0-9]{2}"
    r"|#{3,}|\?[? ]*"
)
_QUOTED = re.compile(r"""=?["'](.+?)["']?""")
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201a\u201c\u201d\u201e\u2010\u2013\u2014", "'''\"\"\"---")


@lru_cache(maxsize=64)
def parse_score(text: str) -> float | None:
    """The first player's points, from those alone or from both players'. None if it is not one game's."""
    if kept := _KEPT_AS_TEXT.fullmatch(text):
        text = kept[1] or kept[2] or ""
    points = [_parse_points(part.strip()) for part in _BETWEEN_POINTS.split(text, maxsplit=2)]
    if points in ([1], [0.5], [0], [1, 0], [0.5, 0.5], [0, 1]):
        return points[0]
    return None


def _parse_points(text: str) -> float | None:
    if text in ("½", "1/2"):
        return 0.5
    text = text.replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) else None


def score_advice(text: str) -> str:
    """The mend for a cell that is no score. Which score a date was depends on the locale, so none is guessed."""
    if _DATE.fullmatch(text):
        return "A spreadsheet may have turned 1-0 or 1/2 into this date. Retype the scores as 1, 0.5 and 0."
    return "Write 1, 0.5 or 0 for the result of player_a, or 1-0, 1/2-1/2 or 0-1."


def name_fault(name: str) -> str | None:
    """Why this cannot be a player's name, and the mend."""
    if any(unicodedata.category(letter) == "Cc" or letter == "\ufffd" for letter in name):
        return "holds a line break, a tab or an unprintable character. Retype it, and save the file as UTF-8."
    if _LOST_NAME.fullmatch(name):
        return (
            "is what a spreadsheet writes for a failed formula or for letters that it cannot save, "
            "so it may stand for several players. Retype it, and save the file as UTF-8."
        )
    return None


def look_of(name: str) -> str:
    """The same for names that differ only by what typing, autocorrection and a wrong encoding do."""
    with suppress(UnicodeError):  # UTF-8 that was opened as Windows-1252, and saved again
        name = name.encode("cp1252").decode()
    visible = "".join(letter for letter in name if unicodedata.category(letter) != "Cf")
    look = " ".join(visible.translate(_TYPOGRAPHY).casefold().split())
    return quoted[1] if (quoted := _QUOTED.fullmatch(look)) else look
