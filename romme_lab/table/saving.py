"""The file that a game is saved in. No other process may write it meanwhile."""

import itertools
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from romme_env import InputError
from romme_env.core.claims import InUse, claimed, stamp
from romme_lab.common.output import save_text
from romme_lab.table.party import Party


class SavedGame:
    """Holds its file until `close`. Without a `path`, that is the first free game-N.json."""

    def __init__(
        self,
        party: Party,
        path: Path | None = None,
        folder: Path = Path(),
        as_read: tuple[int, int] | None = None,
    ) -> None:
        self.party, self._claim, self._is_named = party, ExitStack(), path is not None
        if path is not None:
            self.path = self._claim.enter_context(_claimed_as(path, as_read))
            return
        for number in itertools.count(1):
            with suppress(InUse):
                self.path = self._claim.enter_context(_claimed_as(folder / f"game-{number}.json"))
                break

    @classmethod
    def resumed(cls, record: Path, opponents: Sequence[str] = (), path: Path | None = None) -> Self:
        """The person's own game goes on in its file, and a game of others in a new one."""
        as_read, party = stamp(record), Party.resumed(record, opponents)
        path = path or party.file
        return cls(party, path, as_read=as_read if path == record else None)

    def save(self) -> None:
        save_text(self.path, f"{self.party.record_text()}\n")

    def save_or_print(self) -> None:
        try:
            self.save()
        except InputError as error:
            print(self.party.record_text(), file=sys.stderr)
            raise InputError(f"{error}. Copy the line above into a file to keep the game") from None

    def leave(self) -> None:
        """For another game. A deal that the person has not touched leaves no file behind."""
        if not self._is_named and not self.party.has_moved:
            self.path.unlink(missing_ok=True)
        self.close()

    def close(self) -> None:
        self._claim.close()


@contextmanager
def _claimed_as(path: Path, as_read: tuple[int, int] | None = None) -> Iterator[Path]:
    """Claims a new file, or the one that had this stamp when the game was read from it."""
    with claimed(path):
        if stamp(path) == as_read:
            yield path
        elif as_read:
            raise InUse(f"{path}: another process has saved since; resume again")
        else:
            raise InUse(f"{path} exists; choose another file, or go on with --resume")
