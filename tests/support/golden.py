"""One kept round for each preset, with digests of what the seats were shown along it.

python -m tests.support.golden           rewrites the digests, after a change that was meant
python -m tests.support.golden records   plays the rounds anew too, after a change of rules or deals
"""

import hashlib
import json
import sys
from collections import Counter

import numpy as np

from romme_env import PRESETS, Game
from tests.support.paths import SAMPLES

FOLDER = SAMPLES / "records"
DIGESTS = FOLDER / "digests.json"
SEED = 7


def dealt(preset):
    return Game(preset, 3, SEED)


def read(preset):
    return json.loads((FOLDER / f"{preset}.json").read_text("utf-8"))


def digests(record):
    """The record names each mark and each table, so neither bots nor the planner have a say."""
    masks, observations = hashlib.sha256(), hashlib.sha256()

    class Watched(Game):
        def step(self, action):
            self.note()
            super().step(action)

        def play_turn(self, table, discard=None):
            self.note()
            super().play_turn(table, discard)

        def note(self):
            for seat in range(self.seats):
                masks.update(self.action_mask(seat).tobytes())
                observations.update(np.rint(self.observation(seat) * 1e4).astype("<i4").tobytes())

    Watched.from_record(record).note()
    return {"masks": masks.hexdigest()[:16], "observations": observations.hexdigest()[:16]}


def play(preset):
    """The second seat plays at random, for the knocks and swaps that bots seldom make."""
    game = dealt(preset)
    while not game.is_over:
        trial = game.copy()
        trial.step_with("random" if game.to_move == 1 else "greedy")
        action = trial.record()["turns"][-1]["actions"][-1]
        for name in _marks(game, trial) if action == "play-best" else [action]:
            game.step(name)
    return game.record()


def _marks(game, trial):
    before, after = game.view(), trial.view()
    marks = [f"play {card}" for card in (Counter(after.played) - Counter(before.played)).elements()]
    marks += [f"take {card}" for card in (Counter(after.taken) - Counter(before.taken)).elements()]
    return marks or ["end"]


def _as_json(record):
    """A line for each key and each turn."""
    turns = ",\n".join(f"  {json.dumps(turn)}" for turn in record["turns"])
    lines = [
        f' "{key}": ' + (f"[\n{turns}\n ]" if key == "turns" else json.dumps(value))
        for key, value in record.items()
    ]
    return "{\n" + ",\n".join(lines) + "\n}\n"


if __name__ == "__main__":
    for preset in PRESETS if sys.argv[1:] == ["records"] else ():
        (FOLDER / f"{preset}.json").write_text(_as_json(play(preset)), "utf-8")
    kept = {preset: digests(read(preset)) for preset in PRESETS}
    DIGESTS.write_text(json.dumps(kept, indent=1) + "\n", "utf-8")
