"""Loads a large library when the results need it, so that the first match does not wait for it."""

import gc
import sys
from contextlib import suppress
from importlib import import_module
from threading import Thread


def preload(module: str) -> None:
    """Call this before the `import` statement, which still raises what is wrong with the module.

    After Ctrl-C a run exports its tables, but NumPy cannot be imported again once its import has been
    interrupted. Signals interrupt only the main thread, so another does the work.
    """

    def load() -> None:
        collecting = gc.isenabled()
        gc.disable()  # an import makes many objects, and no garbage
        with suppress(Exception):
            import_module(module)
        if collecting:
            gc.enable()

    if module not in sys.modules:
        loader = Thread(target=load)
        with suppress(RuntimeError):  # the machine has no thread to spare
            loader.start()
            loader.join()
