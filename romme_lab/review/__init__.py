"""`romme review`: the costliest turns of a game. docs/playing.md explains the estimates."""

from romme_lab.review.reviewing import review

__all__ = ["review"]
