"""The numbers of the actions. Those that name a card add its number to a first one."""

from romme_env.engine.cards import KINDS

DRAW = 0
PICKUP = 1
KNOCK = 2
PASS = 3
SUPER_ROMME = 4
PLAY = 5
TAKE = PLAY + KINDS
PLAY_BEST = TAKE + KINDS
DISCARD = PLAY_BEST + 1
END = DISCARD + KINDS
ACTIONS = END + 1
NO_ACTION = -1
