"""Users' and bots' text stays text, wherever it is shown."""

import re
from pathlib import Path

from arena.system import commands

_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;]*m")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~]")


def printable(text: str) -> str:
    """Remove the control codes that a terminal would obey. Newlines and tabs stay."""
    return _CONTROLS.sub("?", _TERMINAL_CODES.sub("", text.replace("\r\n", "\n")))


def spreadsheet_text(text: str) -> str:
    """Add a leading apostrophe if a spreadsheet would take the text for a formula."""
    is_formula = text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@"))
    return "'" + text if is_formula else text


def path_argument(path: Path) -> str:
    """Spell a path for a command line, where it must pass for neither several words nor an option."""
    return commands.quote(f"./{path}" if str(path).startswith("-") else str(path))


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(printable(text).split()))
