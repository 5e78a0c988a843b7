"""How a command is split into words, written for a person to paste, and turned into the program that it starts."""

import errno
import os
import re
import shlex
import subprocess
from collections.abc import Iterable, Sequence

from arena.system.windows.files import PROGRAM_SUFFIXES

SHELL = ("cmd", "/c")
STATIC_FLAGS = ("-static",)
"""MinGW's programs otherwise load the first libstdc++ on PATH, which may be Git's or another compiler's."""
_PLAIN = re.compile(r"[\w+=:./\\-][\w@+=:,./\\-]*")
_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r'[$`%"\u201c-\u201e]|\\$')
_SINGLE_QUOTE = re.compile(r"['\u2018-\u201b]")
_SPECIAL_TO_CMD = re.compile(r'["%\r\n]')


def split(text: str) -> list[str]:
    """Quotes work as in a POSIX shell, but a backslash is plain. This raises `ValueError` if a quote is left open."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    return list(lexer)


def quote(word: str) -> str:
    """The result is for PowerShell. Unless it has single quotes, it also suits the Command Prompt."""
    if _PLAIN.fullmatch(word):
        return word
    if _SPECIAL_IN_DOUBLE_QUOTES.search(word):
        return "'" + _SINGLE_QUOTE.sub(r"\g<0>\g<0>", word) + "'"
    return f'"{word}"'


def quote_for_shell(word: str) -> str:
    if _SPECIAL_TO_CMD.search(word):
        raise OSError(
            errno.EINVAL, f"cmd or a batch file would take part of {word!r:.60} for a command or a variable"
        )
    # A program would take a backslash before the closing quote for an escape.
    return word if re.fullmatch(r"[\w:.~/\\-]+", word) else '"' + re.sub(r"\\+$", r"\g<0>\g<0>", word) + '"'


def join(words: Iterable[str]) -> str:
    return " ".join(map(quote, words))


def program_names(name: str) -> list[str]:
    """Return the names that the file behind a command's first word may have."""
    return [name] if name.lower().endswith(PROGRAM_SUFFIXES) else [name + each for each in PROGRAM_SUFFIXES]


def find_program(name: str, folder: str | os.PathLike[str], search_path: str | None = None) -> str | None:
    """Return the file that a command's first word means in `folder`. Its suffix, such as .exe, may be left out."""
    search_path = os.environ.get("PATH", "") if search_path is None else search_path
    places = [""] if os.path.dirname(name) else [each.strip('"') for each in search_path.split(";") if each]
    files = (os.path.join(folder, place, each) for place in places for each in program_names(name))
    return next(map(os.path.abspath, filter(os.path.isfile, files)), None)


def command_line(command: Sequence[str], folder: str, search_path: str) -> tuple[str, str]:
    """Return the program and the line that start a command. Only the Windows side calls this.

    Left to itself, Windows would look for the program by our folder and PATH, and not by the child's.
    """
    if not (program := find_program(command[0], folder, search_path)):
        raise FileNotFoundError(errno.ENOENT, "there is no such .exe or .bat file")
    words = [program, *command[1:]]
    lowered = [word.lower() for word in (os.path.basename(program), *command[1:])]
    if lowered[0].endswith((".bat", ".cmd")):
        flags, line = [], " ".join(map(quote_for_shell, words))
    elif lowered[0] == "cmd.exe" and "/c" in lowered:
        # cmd does not know the escapes of `list2cmdline`, so its line must reach it as it was written.
        flags, rest = words[1 : lowered.index("/c")], words[lowered.index("/c") + 1 :]
        line = " ".join(
            f'"{word}"' if len(rest) > 1 and " " in word and '"' not in word else word for word in rest
        )
    else:
        return program, subprocess.list2cmdline(words)
    cmd = os.path.join(os.environ["SYSTEMROOT"], "System32", "cmd.exe")
    return cmd, " ".join(["cmd /d /v:off", *flags, f'/s /c "{line}"'])
