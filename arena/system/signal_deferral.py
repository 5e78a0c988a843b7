"""A way to finish a short step that Ctrl-C must not cut in half."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def deferring_signals() -> Iterator[None]:
    """Delay Python's signal handlers until the block ends. A signal mask would not cover the other threads."""
    with ExitStack() as delivery, ExitStack() as handlers:
        if threading.current_thread() is threading.main_thread():  # Handlers interrupt no other thread.
            for number in signal.valid_signals():
                if callable(handler := signal.getsignal(number)):
                    handlers.callback(signal.signal, number, handler)
                    signal.signal(number, lambda heard, _: delivery.callback(signal.raise_signal, heard))
        yield
