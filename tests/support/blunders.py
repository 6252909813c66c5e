"""Counts the moves that a beginner would laugh at, by replaying records through `Game` alone."""

from collections import Counter

from romme_env import Game, action_id, play_deals

PICKUP, PLAY_BEST, END = map(action_id, ("pickup", "play-best", "end"))


def blunders_of(player, rules, seats, deals, seed=0):
    """In self-play: how many of each kind, and how many `goings-out` there were."""
    records, counts = {deal: [] for deal in range(deals)}, Counter()
    play_deals([player], [[0] * seats], deals, rules, seed=seed, stream="tuning", records=records)
    for (record,) in records.values():
        counts.update(blunders_in(record))
    return counts


def blunders_in(record):
    start = {key: value for key, value in record.items() if key != "scores"}
    game, could_go_out = Game.from_record(start | {"turns": []}), False
    for turn in record["turns"]:
        for name in turn["actions"]:
            seat, before = game.to_move, game.copy()
            could_go_out = could_go_out or _can_go_out(game)
            game.step(name)
            if game.winner == seat and not game.view(seat).hand:
                yield "goings-out"
            elif name.startswith("discard") or (name == "end" and not _owes_meld(before)):
                if could_go_out:
                    yield "passed a going-out"
                yield from _silly_discards(before, name)
                could_go_out = False
    assert game.scores() == record["scores"]


def _silly_discards(game, name):
    if name == "discard *":
        yield "threw a joker"
    if name == f"discard {game.view().picked}":
        yield "threw back a pickup"


def _owes_meld(game):
    return game.view().owes_first_meld


def _after(game, action):
    after = game.copy()
    after.step(action)
    return after


def _can_go_out(game, least=0):
    """In this turn, without a card from the stock. A first meld's marks rise from `least`."""
    legal, view = game.legal_actions(), game.view()
    if view.phase != "play":
        return action_id("super-romme") in legal or (
            PICKUP in legal and _can_go_out(_after(game, PICKUP))
        )
    if view.owes_first_meld:
        steps = [one for one in legal if one >= least and one != PLAY_BEST]
        return any(_can_go_out(_after(game, one), one % END) for one in steps)
    if PLAY_BEST in legal:
        game = _after(game, PLAY_BEST)
        view = game.view()
    if len(view.hand) + len(view.taken) - len(view.played) > 1:
        return False
    endings = [one for one in game.legal_actions() if one > PLAY_BEST]
    return any(not _after(game, one).view(view.seat).hand for one in endings)
