"""Small helpers for the tests of `Batch` and the environments."""

from romme_env import action_id, load_rules

PLAY_BEST = action_id("play-best")
PASS = action_id("pass")


def quick_rules(preset="classic", **options):
    """Rounds of a few turns, which often end with a winner."""
    return load_rules(preset, **{"hand_size": 4, "opening_points": 0, "turn_limit": 12} | options)


def eager(masks, generator):
    """Lays what it can, and otherwise takes any legal action. For one mask or many."""
    keys = masks * (1 + generator.random(masks.shape))
    keys[..., PLAY_BEST] *= 2
    return keys.argmax(-1)


def first_legal(observation, mask):
    return int(mask.argmax())


def an_illegal_action(mask):
    return int(mask.argmin())
