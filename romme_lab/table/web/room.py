"""The game that the server shows, and the change to another. One thread at a time may use it."""

import secrets
from typing import Any

from agents.spec import load_player
from romme_env import InputError
from romme_env.core.language import tr
from romme_lab.common.languages import speaking
from romme_lab.table.saving import SavedGame
from romme_lab.table.web import lobby
from romme_lab.table.web.reviews import Reviews
from romme_lab.table.web.table import BrowserTable


class Room:
    """Those who move before the person have moved when it is made."""

    def __init__(self, game: SavedGame, adviser: str, language: str) -> None:
        self.game, self.language, self._adviser = game, language, load_player(adviser)
        self.reviews = Reviews(adviser)
        self._lay_table()

    def state(self, table_state: dict[str, Any]) -> dict[str, Any]:
        """A page that was made for another game or language has to load anew."""
        return table_state | {"page": self.page}

    def choices(self) -> dict[str, Any]:
        return lobby.choices(self.game.party.played.rules, self.game.path.parent, self.game.path)

    def begin(self, wanted: lobby.NewGame) -> None:
        party = wanted.party(self.game.party.played.rules)
        self._change_to(SavedGame(party, folder=self.game.path.parent))

    def resume(self, name: str) -> None:
        folder = self.game.path.parent
        if name not in [game["file"] for game in lobby.saved_games(folder)]:
            raise InputError(tr("no saved game has that name"))
        self._change_to(SavedGame.resumed(folder / name))

    def speak(self, language: str) -> None:
        with speaking(language):
            self.table.retell()
        self.language, self.page = language, secrets.token_hex(8)
        self.reviews.forget()

    def review(self, round: int) -> dict[str, Any]:
        """`round` counts from 1."""
        party = self.game.party
        if round not in party.finished_rounds():
            return {"refusal": tr("A round that you played is reviewed when it is over.")}
        return self.reviews.report(party, round, self.language)

    def _change_to(self, game: SavedGame) -> None:
        try:
            self.game.save()  # a game that cannot be saved stays on the table
        except InputError:
            game.close()
            raise
        self.game.leave()
        self.game = game
        self.reviews.forget()
        self._lay_table()

    def _lay_table(self) -> None:
        with speaking(self.language):
            self.table = BrowserTable(self.game.party, self._adviser, self.game.save)
        self.page = secrets.token_hex(8)
