"""The best turns from what one player knows, with their reasons. See docs/playing.md."""

from romme_lab.advice.advising import advise

__all__ = ["advise"]
