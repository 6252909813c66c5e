"""Runs that take a second, and what they leave."""

import json
from pathlib import Path

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from agents import load_player

TINY = {"num_games": 16, "rollout_steps": 16, "width": 8, "snapshot_every": 256}


def weights(folder):
    return load_player(folder).network.state_dict()


def same(first, second):
    return first.keys() == second.keys() and all(first[key].equal(second[key]) for key in first)


def about(folder):
    return json.loads(Path(folder, "run.json").read_text())


def curves(folder):
    events = EventAccumulator(str(folder)).Reload()
    return {tag: events.Scalars(tag) for tag in events.Tags()["scalars"]}
