"""The difference between two JSON values, which `assets/patches.js` applies.

| Patch | Meaning |
|---|---|
| `0` | no change |
| `[value]` | replace |
| `[]` | remove this key |
| `[start, count, items]` | in a list or text, replace `count` items from `start` |
| `{key: patch, ...}` | change these keys or indexes |
"""

from collections.abc import Sequence

from arena.games.interface import Json

_SHORT_TEXT = 12


def patch(old: Json, new: Json) -> Json:
    if old is new or old == new:
        return 0
    if type(old) is not type(new):
        return [new]
    if isinstance(new, dict):
        changes = {key: patch(old[key], value) if key in old else [value] for key, value in new.items()}
        return {key: change for key, change in changes.items() if change} | {
            key: [] for key in old if key not in new
        }
    if isinstance(new, list) and len(old) == len(new):
        changed = [
            index for index, (before, after) in enumerate(zip(old, new, strict=True)) if before != after
        ]
        # Items that are large themselves are worth patching, however many of them have changed.
        if len(changed) * 2 <= len(new) or _is_large(new[changed[0]]):
            return {str(index): patch(old[index], new[index]) for index in changed}
    # Only ASCII text is spliced, because JavaScript counts some other characters as two.
    if isinstance(new, list) or (isinstance(new, str) and len(new) > _SHORT_TEXT and (old + new).isascii()):
        return _splice(old, new)
    return [new]


def _is_large(value: Json) -> bool:
    return isinstance(value, dict) or (isinstance(value, list | str) and len(value) > 4)


def _splice(old: Sequence[Json], new: Sequence[Json]) -> Json:
    shorter = min(len(old), len(new))
    if new[:shorter] == old[:shorter]:
        return [shorter, len(old) - shorter, new[shorter:]]
    start = next(index for index in range(shorter) if old[index] != new[index])
    tail = next(
        (back for back in range(shorter - start) if old[-1 - back] != new[-1 - back]), shorter - start
    )
    return [start, len(old) - start - tail, new[start : len(new) - tail]] if start or tail else [new]


class PatchSeries:
    """A series of values, each stored as a patch on the one before. The first is a patch on null."""

    def __init__(self) -> None:
        self.patches: list[Json] = []
        self._last: Json = None

    def add(self, value: Json) -> None:
        self.patches.append(patch(self._last, value))
        self._last = value
