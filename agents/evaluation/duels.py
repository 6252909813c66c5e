"""One player against copies of another, from every seat: the benchmark's and training's job."""

from dataclasses import dataclass

import numpy as np

from agents.evaluation.runner import Chunk
from agents.spec import PlayerSpec
from romme_env import Rules, play_deals, rotations


@dataclass(frozen=True, eq=False)
class Duel:
    lineup: tuple[PlayerSpec, ...]  # the player, and unless it plays itself the opponent
    rules: Rules
    places: int
    seed: int
    stream: str
    episode: str = "round"

    @property
    def seatings(self) -> list[list[int]]:
        if len(self.lineup) == 1:
            return [[0] * self.places]
        return rotations([0] + [1] * (self.places - 1))

    def play_chunk(self, deals: range) -> Chunk:
        players, is_own = [player.build() for player in self.lineup], np.array(self.seatings) == 0
        result = play_deals(
            players,
            self.seatings,
            deals,
            self.rules,
            seed=self.seed,
            episode=self.episode,
            stream=self.stream,
        )
        opening_turns = result.opening_turn[:, is_own]
        by_replay = {
            "margin": result.margins[:, is_own],
            "win_rate": result.won[:, is_own],
            "opening_rate": opening_turns >= 0,
            "opening_turns": opening_turns.clip(min=0),
            "jokers_held": result.jokers_held[:, is_own],
            "hand_romme_rate": result.hand_romme & ((result.hand_points == 0) & is_own).any(-1),
            "turns": result.turns,
        }
        return Chunk({name: values.mean(1) for name, values in by_replay.items()})
