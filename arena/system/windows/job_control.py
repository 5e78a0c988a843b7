"""Windows has no Ctrl-Z to pass on."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from arena.system.suspension import RunningTime


def suspending_together(keepers: Callable[[], list[int]], clock: RunningTime) -> AbstractContextManager[None]:
    return nullcontext()
