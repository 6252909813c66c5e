"""Running a user's Python file, which only ever happens when they name it."""

import os
import pkgutil
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from types import ModuleType

from agents.supervision import note_file, set_up
from romme_env import InputError
from romme_env.core.errors import unknown
from romme_env.core.files import naming
from romme_env.sim.driver import raised

_MODULE = "romme_player"
_WEIGHTS = re.compile(rb"""["']([^"'\n]+\.(?:safetensors|onnx))["']""")
_folders: set[Path] = set()  # those of users' files, which are on `sys.path`


@dataclass(frozen=True)
class ClassFile:
    """A class in a file. The file is read once, so a later edit changes nothing."""

    path: str
    name: str

    def __str__(self) -> str:
        return f"{self.path}:{self.name}"

    @cached_property
    def source(self) -> bytes:
        return Path(self.path).read_bytes()

    def note_weights(self, arguments: Iterable[object]) -> None:
        """Compiled libraries open files unseen, so those that the code names count as read."""
        named = [os.fsdecode(name) for name in _WEIGHTS.findall(self.source)]
        named += [text for text in map(str, arguments) if _WEIGHTS.match(os.fsencode(f"'{text}'"))]
        for name, folder in product(named, ("", os.path.dirname(self.path))):
            set_up(str(self), note_file, os.path.join(folder, name))

    def load(self) -> type:
        """Runs the source anew, so that nothing is left over from earlier games."""
        with naming(self.path):
            source, module = self.source, ModuleType(_MODULE)
            module.__file__ = self.path
            _import_from(Path(self.path).resolve().parent)
            sys.modules[_MODULE] = module  # a dataclass looks its module up
            try:
                code = compile(source, self.path, "exec", dont_inherit=True)
                set_up(str(self), exec, code, vars(module))
            except Exception as error:
                if isinstance(error.__cause__, SystemExit):
                    hint = 'it exits; put that under `if __name__ == "__main__":`'
                    raise InputError(hint) from None
                raise InputError(raised(error)) from error
            finally:
                sys.modules.pop(_MODULE, None)
            classes = {key: kind for key, kind in vars(module).items() if isinstance(kind, type)}
            if not classes:
                raise InputError("the file defines no class")
            if self.name not in classes:
                raise unknown("class", self.name, classes)
        return classes[self.name]


def class_file(text: str) -> ClassFile | None:
    """What `file.py:Class` names."""
    path, _, name = text.rpartition(":")
    return ClassFile(path, name.strip()) if path.endswith(".py") else None


def _import_from(folder: Path) -> None:
    """A file gets the modules beside it, also if another player's folder has some of one name."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    _folders.add(folder)
    for other in _folders - {folder}:
        if shared := _modules_in(folder) & _modules_in(other):
            sys.path[:] = [*(entry for entry in sys.path if entry != str(other)), str(other)]
        for name in [name for name in sys.modules if name.partition(".")[0] in shared]:
            if Path(vars(sys.modules[name]).get("__file__") or "").is_relative_to(other):
                del sys.modules[name]


def _modules_in(folder: Path) -> set[str]:
    return {module.name for module in pkgutil.iter_modules([str(folder)])}
