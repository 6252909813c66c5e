"""The numbers of the actions, and the check of one that a user gives."""

from typing import Any

from romme_env.core.errors import IllegalAction, InputError, whole_number
from romme_env.core.notation import action_id
from romme_env.engine.actions import (
    ACTIONS,
    DISCARD,
    DRAW,
    END,
    KNOCK,
    NO_ACTION,
    PASS,
    PICKUP,
    PLAY,
    PLAY_BEST,
    SUPER_ROMME,
    TAKE,
)

__all__ = [
    "ACTIONS",
    "DISCARD",
    "DRAW",
    "END",
    "KNOCK",
    "NO_ACTION",
    "PASS",
    "PICKUP",
    "PLAY",
    "PLAY_BEST",
    "SUPER_ROMME",
    "TAKE",
    "checked_action",
]


def checked_action(action: Any) -> int:
    try:
        return (
            action_id(action)
            if isinstance(action, str)
            else whole_number("an action", action, 0, END)
        )
    except InputError as error:
        raise IllegalAction(str(error)) from None
