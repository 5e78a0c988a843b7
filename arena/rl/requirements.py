"""The packages that learning needs. A bot's own Python may lack them, and needs only some to play."""

from __future__ import annotations

import sys
from importlib.util import find_spec
from typing import Any, NoReturn


def missing_packages(*names: str) -> ModuleNotFoundError | None:
    """The error that names those of these packages that are not installed, if any."""
    if not (missing := [name for name in names if find_spec(name) is None]):
        return None
    return ModuleNotFoundError(
        f"arena.rl needs {' and '.join(missing)}. Run `{sys.executable} -m pip install {' '.join(missing)}`, "
        "or in Arena's folder, pip install '.[rl]'",
        name=missing[0],
    )


class StandIn:
    """Stands for an environment whose library is missing. It serves a `PolicyBot`, and any other use raises."""

    def __init__(self, scenario: Any, error: ModuleNotFoundError) -> None:
        self.scenario, self._error = scenario, error

    # Python looks for these two on the class, so `with` would never reach `__getattr__`.
    def __enter__(self) -> NoReturn:
        raise self._error

    def __exit__(self, *_: object) -> None:
        pass

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("_") else self._error
