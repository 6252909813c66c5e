"""How much memory a call needs."""

import tracemalloc


def peak_bytes(work, *arguments, **options):
    tracemalloc.start()
    try:
        work(*arguments, **options)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
