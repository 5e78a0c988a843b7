"""Fills in the placeholders of a referee's command, and the params in a bot's."""

import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

PLACEHOLDER = re.compile(r"\{(?:(?P<once>seed|replay)|(?P<kind>bot|path)(?P<seat>s|[1-9][0-9]{0,3}))\}")
PARAM = re.compile(r"\{params\.([^{}\s]+)\}")
_SHELL = re.compile(r"(.*/)?(ba|da|z)?sh -\w*c")


def kinds_in(command: Sequence[str]) -> set[str]:
    """Say whether a command takes each seat's `bot`, its `path`, or both."""
    return {found["kind"] for word in command for found in PLACEHOLDER.finditer(word) if found["kind"]}


def referee_command(
    command: Sequence[str], values: Mapping[str, str], by_seat: Mapping[str, Sequence[str]]
) -> list[str]:
    """`values` has the seed and the replay, and `by_seat` has each kind in the command."""
    seats = min(map(len, by_seat.values()))
    filled: list[str] = []
    for before, word in zip(["", *command], command, strict=False):
        named = [found["seat"] for found in PLACEHOLDER.finditer(word) if found["seat"]]
        if _is_for_a_shell(word):
            filled.append(_fill(word, values, by_seat, range(seats)))
        elif "s" in named:
            filled += (_fill(word, values, by_seat, [seat]) for seat in range(seats))
        elif all(int(seat) <= seats for seat in named):
            filled.append(_fill(word, values, by_seat, ()))
        elif before.startswith("-") and not word.startswith("-") and not PLACEHOLDER.search(before):
            filled.pop()  # With two seats, all of `-p3 {bot3}` is left out.
    return filled


def _is_for_a_shell(word: str) -> bool:
    """A word with spaces is a whole command line, as after `sh -c`."""
    return len(word.split()) > 1


def _fill(
    word: str, values: Mapping[str, str], by_seat: Mapping[str, Sequence[str]], seats: Sequence[int]
) -> str:
    """A plural placeholder stands for these `seats`."""

    def value(found: re.Match[str]) -> str:
        if found["once"]:
            return values[found["once"]]
        wanted = seats if found["seat"] == "s" else [int(found["seat"]) - 1]
        texts = [text for seat, text in enumerate(by_seat[found["kind"]]) if seat in wanted]
        return shlex.join(texts) if _is_for_a_shell(word) else texts[0]

    return PLACEHOLDER.sub(value, word)


def missing_params(command: Sequence[str], params: Mapping[str, Any]) -> list[str]:
    return [name for word in command for name in PARAM.findall(word) if name not in params]


def bot_command(command: Sequence[str], params: Mapping[str, Any]) -> list[str]:
    def value(found: re.Match[str]) -> str:
        param = params[found[1]]
        return param if isinstance(param, str) else msgspec.json.encode(param).decode()

    filled = [PARAM.sub(value, word) for word in command]
    if len(command) > 2 and _SHELL.fullmatch(f"{command[0]} {command[1]}"):
        filled[2] = PARAM.sub(lambda found: shlex.quote(value(found)), command[2])
    return filled
