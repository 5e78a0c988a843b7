"""Describes a seat's last move for `view.js`, and puts actions into words for a person who watches."""

from arena.games.interface import Json
from arena.games.tetris.field import PIECES, STRIDE
from arena.games.tetris.player import Player

_TURNS = ("", ", turned right", ", turned twice", ", turned left")


def last_move(player: Player, turn: int) -> Json:
    """What happened to the seat in `turn`, or None if it placed no piece. The keys are in the order of the events."""
    if not player.landed or player.landed[0] != turn:
        return None
    _, piece, mask, spin, full = player.landed
    return {
        "piece": piece,
        "cells": _cells(mask),
        "spin": spin,
        "cleared": [y for x, y in _cells(full) if x == 0],
        "cast": list(player.cast[1:]) if player.cast and player.cast[0] == turn else None,
        "garbage": player.lifted[1] if player.lifted and player.lifted[0] == turn else 0,
    }


def _cells(mask: int) -> list[list[int]]:
    cells = []
    while mask:
        y, x = divmod((mask & -mask).bit_length() - 1, STRIDE)
        cells.append([x, y])
        mask &= mask - 1
    return cells


def describe_drop(action: Json, piece: str) -> str | None:
    """Put an action of the `quest` preset into words, or return None if it is malformed."""
    if not _has_numbers(action, "x"):
        return None
    text = f"{piece} to column {action['x']}{_TURNS[action['rot']]}"
    match action.get("cast"):
        case None:
            return text
        case {"spell": str(spell), "target": target} if type(target) is int:
            return f"{text}; {spell} on seat {target}"
    return f"{text}; malformed cast"


def describe_path(action: Json) -> str | None:
    """Put an action of the `guideline` preset into words, or return None if it is malformed."""
    if not _has_numbers(action, "x", "y") or action.get("piece") not in tuple(PIECES):
        return None
    text = f"{action['piece']} to ({action['x']}, {action['y']}){_TURNS[action['rot']]}"
    match action.get("spin"):
        case "none":
            return text
        case "mini":
            return f"{text}, mini spin"
        case "full":
            return f"{text}, spin"
    return None


def _has_numbers(action: Json, *keys: str) -> bool:
    """Whether the action has a rotation, and whole numbers under these keys."""
    return (
        isinstance(action, dict)
        and all(type(action.get(key)) is int for key in ("rot", *keys))
        and 0 <= action["rot"] < len(_TURNS)
    )
