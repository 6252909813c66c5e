"""Optimises the engine once for each entry point, and not once for each function.

Numba optimises every function together with all that it calls, and makes machine code for it.
With calls nested as deeply as here, that takes several times as long as the rest of compiling.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from romme_env.engine.compiler.progress import PROGRESS


class _Part(JITCodeLibrary):
    """One function's LLVM code, waiting to be linked into a `_Whole`."""

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        # Numba hands each function's machine code an environment, and a part has no such code.
        return SimpleNamespace(set_env=lambda *_: None) if self._finalized else self._codegen


class _Whole(JITCodeLibrary):
    def finalize(self) -> None:
        callees_first: dict[Any, None] = {}

        def visit(library: Any) -> None:
            for callee in library._linking_libraries:
                if callee not in callees_first:
                    if isinstance(callee, _Part):
                        visit(callee)
                    callees_first[callee] = None

        visit(self)
        # The linker drops a function unless one that it already has calls it.
        self._linking_libraries = list(reversed(callees_first))
        super().finalize()


class _Arguments(tuple[Any, ...]):
    """Numba writes a function's argument types out before each pass, and ours fill pages."""

    def __str__(self) -> str:
        return f"{len(self)} arguments"


class PartCompiler(Compiler):
    library_type: Any = _Part

    def compile_extra(self, function: Any) -> Any:
        library = self.library_type(self.state.targetctx.codegen(), function.__qualname__)
        library.enable_object_caching()
        self.state.library, self.state.args = library, _Arguments(self.state.args)
        PROGRESS.count_function()
        return super().compile_extra(function)


class WholeCompiler(PartCompiler):
    library_type = _Whole
