"""How long `romme serve` takes for a request, as the program that asks it sees it."""

import json
import subprocess
import sys
import time

import numpy as np

from benchmarks.support.page import Figures, rounded
from romme_env import Game

REQUESTS = 300
CASES = (("classic", 2, "pretrained"), ("classic", 3, "level-2"), ("raeuber", 2, "level-5"))


def measure(scale: float) -> Figures:
    command, rows, pipe = [sys.executable, "-m", "romme_lab", "serve"], [], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as server:
        assert server.stdin and server.stdout
        for rules, players, player in CASES:
            game, times = Game(rules, players, seed=0), list[float]()
            while len(times) <= max(1, REQUESTS * scale):
                request = json.dumps({"situation": game.situation(), "player": player})
                began = time.perf_counter()
                print(request, file=server.stdin, flush=True)
                answer = json.loads(server.stdout.readline())
                times.append(1000 * (time.perf_counter() - began))
                for action in answer["actions"]:
                    game.step(action)
                game = Game(rules, players, seed=len(times)) if game.is_over else game
            cells = map(rounded, np.percentile(times[1:], [50, 99]))  # the first loads the player
            rows.append([f"`{rules}` for {players}", f"`{player}`", *cells])
    return Figures(["rules", "player", "median, ms", "99th percentile, ms"], rows)
