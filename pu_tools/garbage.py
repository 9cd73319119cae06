"""Less work for Python's garbage collector, in the processes that are ours alone."""

import atexit
import gc


def collect_seldom() -> None:
    """Imports, pages and rows make millions of objects and few cycles, so most searches are vain."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # spares the last search, of memory that is about to be returned
