"""Calls to an entry point by its address.

Each entry point is compiled with its own copy of all that it calls. This keeps the solver to one.
"""

from typing import Any

from numba import types
from numba.extending import intrinsic

from romme_env.engine.compiler.jit import load


def address_of(entry: Any) -> int:
    """Valid in this process only."""
    load(entry)
    (result,) = entry.overloads.values()
    return result.library.get_pointer_to_function(result.fndesc.mangled_name)


@intrinsic
def call(_context: Any, address: Any, record: Any) -> Any:
    """Run an entry point that takes one record and returns nothing."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        convention = context.call_conv
        pointer = convention.get_function_type(types.none, [record]).as_pointer()
        entry = builder.inttoptr(arguments[0], pointer)
        status, result = convention.call_function(
            builder, entry, types.none, [record], arguments[1:]
        )
        with builder.if_then(status.is_error, likely=False):
            convention.return_status_propagate(builder, status)
        return result

    return types.none(address, record), generate
