"""Rounds that `counter` has played for a while."""

from romme_env import Bot, Game


def after(decisions, rules="classic", seed=0):
    game, bot = Game(rules, seed=seed), Bot("counter")
    for _ in range(decisions):
        if not game.is_over:
            game.step_with(bot)
    return game


def early_games(preset):
    """Three rounds that are not over."""
    return [
        next(game for seed in range(3, 100) if not (game := after(decisions, preset, seed)).is_over)
        for decisions in (12, 13, 26)
    ]
