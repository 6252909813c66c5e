"""Running a user's Python file, which only ever happens when they name it."""

import runpy
import sys
from pathlib import Path

from romme_env import InputError
from romme_env.core.errors import unknown
from romme_env.core.files import naming
from romme_env.sim.driver import raised


def load_class(path: str, name: str) -> type:
    """Runs the file anew, so that nothing is left over from earlier games."""
    with naming(path):
        folder = str(Path(path).resolve(strict=True).parent)
        if folder not in sys.path:
            sys.path.append(folder)  # for the files beside it
        try:
            defined = runpy.run_path(path, run_name="romme_player")
        except Exception as error:
            raise InputError(raised(error)) from error
        except SystemExit:
            raise InputError('it exits; put that under `if __name__ == "__main__":`') from None
        classes = {key: kind for key, kind in defined.items() if isinstance(kind, type)}
        if not classes:
            raise InputError("the file defines no class")
        if name not in classes:
            raise unknown("class", name, classes)
    return classes[name]
