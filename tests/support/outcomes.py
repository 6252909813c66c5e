"""Every turn that the engine's masks allow from a position, in the referee's form."""

from romme_env import Game, action_name
from romme_env.core.notation import read_cards, write_cards


def marked(game):
    view = game.view()
    return " ".join(view.played), " ".join(view.taken)


def after(game, action):
    twin = game.copy()
    twin.step(action)
    return twin


def endings(game, on_ending=None):
    """Walks through all marks in all orders. It fails at a dead end."""
    found, seen, pending = set(), {marked(game)}, [game]
    while pending:
        state = pending.pop()
        played, taken = marked(state)
        assert state.legal_actions(), f"dead end after playing {played!r} and taking {taken!r}"
        for name in map(action_name, state.legal_actions()):
            verb, _, card = name.partition(" ")
            if verb in ("discard", "end"):
                found.add((played, taken, card))
                if on_ending:
                    on_ending(state, name, (played, taken, card))
            elif verb in ("play", "take"):
                key = (
                    (_with(played, card), taken) if verb == "play" else (played, _with(taken, card))
                )
                if key not in seen:
                    seen.add(key)
                    pending.append(after(state, name))
    return found


def past_knocks(game):
    while game.view().phase == "knock":
        game.step("pass")
    return game


def starts(position):
    """The game after each legal first action; "" stands for an extra-card turn."""
    game = Game.from_position(position)
    if game.view().phase == "play":
        return {"": game}
    return {action_name(a): past_knocks(after(game, a)) for a in game.legal_actions()}


def engine_turns(position):
    return {
        first: set() if first == "super-romme" else endings(game)
        for first, game in starts(position).items()
    }


def _with(cards, card):
    return write_cards(sorted(read_cards(f"{cards} {card}")))
