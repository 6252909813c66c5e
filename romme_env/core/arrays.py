"""The type of the arrays that the engine takes and gives."""

from romme_env.engine.compiler.record import Array

__all__ = ["Array"]
