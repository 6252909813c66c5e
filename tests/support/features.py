"""Single decisions as the network reads them."""

from romme_env import Game, action_id
from romme_env.core.views import packed_features


def after_drawing(hand, stock, rules="classic"):
    position = {"rules": rules, "hands": [hand, "*"], "opened": [False, False], "table": []}
    game = Game.from_position(position | {"pile": "*", "stock": stock, "to_move": 0, "turn": 4})
    game.step(action_id("draw"))
    return game


def features_of(game):
    return packed_features(game.views(), game.action_mask()[None])
