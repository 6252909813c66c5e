"""`exec:COMMAND`: a bot in another program, which is asked by the protocol of docs/serving.md."""

import json
import shlex
import shutil
import subprocess
import sys
import weakref
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
import psutil
from pydantic import BaseModel, ConfigDict, Field

from agents.lines import BLIND, Move, is_turn_over, laying_all, play
from agents.supervision import decide, set_up
from romme_env import IllegalAction, InputError, Turn, View, Views, action_name
from romme_env.core.actions import DISCARD, END, PICKUP, checked_action
from romme_env.core.arrays import Array
from romme_env.core.errors import quoted, validated
from romme_env.core.files import MEGABYTE, check_version, naming, parse_json
from romme_env.game.situation_format import write_situation
from romme_env.players.strategies import Facts
from romme_env.players.strategies.outlooks import Outlooks

PROTOCOL_VERSION = 1
LONGEST_LINE = MEGABYTE
_MOST_PROGRAMS = 32  # as many as a tournament has players
_TIME_TO_END = 1.0  # seconds


class _Answer(BaseModel):
    model_config = ConfigDict(extra="ignore", strict=True)

    id: int | None = None
    version: int = PROTOCOL_VERSION
    error: str | None = None
    actions: list[str | int] | None = Field(None, min_length=1)
    table: list[Any] | None = None
    discard: str | None = None


def split_command(command: str) -> tuple[str, ...]:
    """Quotes group words as in a shell. Nothing else of a shell applies."""
    try:
        words = shlex.split(command, posix=sys.platform != "win32")
    except ValueError as error:
        raise InputError(f"exec:{command}: {str(error).lower()}") from None
    if not words:
        raise InputError('name the command too, as in "exec:node bot.js"')
    return tuple(word.strip('"') if sys.platform == "win32" else word for word in words)


class OutsidePlayer:
    """All players with the same `token` share one program in each process."""

    def __init__(self, name: str, command: tuple[str, ...], token: str) -> None:
        if not shutil.which(command[0]):
            raise InputError(f"{name}: no program {quoted(command[0])} is found that can be run")
        self.name, self._program = name, (command, token)
        self._plans: dict[int, tuple[int, list[Move], list[Any] | None]] = {}  # by slot

    def act(self, views: Views, masks: Array) -> list[Move]:
        moves = []
        for slot, view, mask in zip(views.slots.tolist(), views, masks, strict=True):
            try:
                moves.append(self._next_move(slot, view, mask))
            except Exception as error:
                error.slot = slot  # type: ignore[attr-defined]
                raise
        return moves

    def _next_move(self, slot: int, view: View, mask: Array) -> Move:
        """An answer may hold a whole turn, which is then played move by move."""
        turn, moves, table = self._plans.pop(slot, (-1, [], None))
        if turn != view.turn or view.phase != "play":
            if np.count_nonzero(mask) == 1:
                return int(mask.argmax())
            answer = _running(*self._program).ask(self.name, _request(view, mask))
            moves, table = _moves(answer), answer.table
        move, *rest = moves
        if rest and move in BLIND:
            raise IllegalAction(f"an answer ends at {action_name(checked_action(move))}")
        if rest:
            self._plans[slot] = view.turn, rest, table
        elif table is not None and not isinstance(move, Turn) and move >= DISCARD and mask[move]:
            is_planned = sorted(Outlooks.of_one(view).laid().table(0)) == sorted(map(str, table))
            if not is_planned:
                return Turn(table, None if move == END else action_name(move).split()[1])
        return move


def _moves(answer: _Answer) -> list[Move]:
    if answer.error is not None:
        raise InputError(f"it answered with an error: {answer.error[:200]}")
    if answer.actions is not None:
        return [checked_action(action) for action in answer.actions]
    if answer.table is None:
        raise InputError("its answer holds neither actions nor a table")
    return [Turn(answer.table, answer.discard)]


def _request(view: View, mask: Array) -> dict[str, Any]:
    return {
        "version": PROTOCOL_VERSION,
        "situation": write_situation(view),
        "legal": [action_name(action) for action in np.flatnonzero(mask).tolist()],
        "best": _best_turn(view) if view.phase == "play" or mask[PICKUP] else None,
    }


def _best_turn(view: View) -> dict[str, Any]:
    """Lays all that fit and discards the dearest card, after a pickup if nothing is drawn yet."""
    start = view.sample(0)
    game, cards = start.copy(), np.arange(END - DISCARD)
    dearest = Facts(Outlooks.of_one(view), np.zeros_like(cards), cards)["card_points"][:-1]
    endings = [END, *(DISCARD + np.argsort(-dearest, kind="stable")).tolist(), END - 1]
    if view.phase != "play":
        game.step(PICKUP)
    while not is_turn_over(start, game):
        play(game, laying_all(game))
        game.step(next(ending for ending in endings if game.action_mask()[ending]))
    actions, ended = [*map(action_name, game.actions())], game.view(view.seat)
    return {
        "actions": actions,
        "table": ended.table,
        "discard": None if actions[-1] == "end" else actions[-1].split()[1],
        "hand": ended.hand,
        "goes_out": ended.winner == 0,
    }


class _Program:
    """Starts at the first request, and again after a fault."""

    def __init__(self, command: tuple[str, ...]) -> None:
        self._command, self._asked = command, 0
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, name: str, request: dict[str, Any]) -> _Answer:
        self._asked += 1
        line = json.dumps({"id": self._asked} | request).encode() + b"\n"
        # The first answer also waits for the program to start.
        within_time = decide if self._process else set_up
        try:
            return within_time(name, self._exchange, line)
        except BaseException:
            if self._process:
                self._end()
            self._process = None
            raise

    def _exchange(self, line: bytes) -> _Answer:
        if not self._process:
            with naming(self._command[0]):
                pipe = subprocess.PIPE
                self._process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe)
            self._end = weakref.finalize(self, _end, self._process)
        process = self._process
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):  # the missing answer reports it
            process.stdin.write(line)
            process.stdin.flush()
        reply = process.stdout.readline(LONGEST_LINE + 1)
        if not reply:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_TIME_TO_END)
            raise InputError(f"it ended without an answer (exit status {process.returncode})")
        if len(reply) > LONGEST_LINE:
            raise InputError(f"its answer is longer than {LONGEST_LINE // MEGABYTE} MB")
        with naming(f"its answer {quoted(reply.decode(errors='replace').strip())}"):
            answer = validated(_Answer, parse_json(reply))
            check_version(answer.version, PROTOCOL_VERSION)
            if answer.id not in (None, self._asked):
                raise InputError(f"the request has the id {self._asked}")
        return answer


@lru_cache(_MOST_PROGRAMS)
def _running(command: tuple[str, ...], token: str) -> _Program:
    return _Program(command)


def _end(process: "subprocess.Popen[bytes]") -> None:
    """The end of its input asks a program to stop. One that does not is killed."""
    family = []
    with suppress(psutil.Error):
        family = psutil.Process(process.pid).children(recursive=True)
    with suppress(OSError, subprocess.TimeoutExpired):
        process.communicate(timeout=_TIME_TO_END)
    process.kill()
    process.wait()
    for child in family:
        with suppress(psutil.Error):
            child.kill()
