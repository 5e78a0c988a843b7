"""Loads a large library when the results need it, so that the first match does not wait for it."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from threading import Thread


def preload(module: str) -> None:
    """Call this before the `import` statement, which still raises what is wrong with the module.

    After Ctrl-C a run exports its tables, but NumPy cannot be imported again once its import has been
    interrupted. Signals interrupt only the main thread, so another does the work.
    """

    def load() -> None:
        with _without_collecting(), suppress(Exception):
            import_module(module)

    if module not in sys.modules:
        loader = Thread(target=load)
        with suppress(RuntimeError):  # the machine has no thread to spare
            loader.start()
            loader.join()


@contextmanager
def _without_collecting() -> Iterator[None]:
    """An import makes a great many objects, and no garbage."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # what the caller has frozen stays so
            gc.freeze()
            gc.unfreeze()  # they are now in the oldest generation, unexamined
        if collecting:
            gc.enable()
