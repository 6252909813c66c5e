"""What habits leave of a turn, against the referee's list of all turns, under random rules."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from romme_env import Game, Habit, Strategy, WithHabit, action_id, action_name
from romme_env.core import rounds
from romme_env.core.actions import PLAY_BEST
from romme_env.players.strategies import MOVES
from romme_env.sim.habits import hold_to
from tests.referee import canonical_table, legal_turns
from tests.referee.cards import JOKER, read_cards
from tests.referee.fixed_table import legal_layouts, only_fills_sets
from tests.referee.free_table import free_moves
from tests.referee.melds import write_meld
from tests.referee.situation import situation_after
from tests.referee.turns import outcomes
from tests.support.outcomes import after, marked, starts
from tests.support.random_cases import random_position

LAYINGS = [move for move in MOVES if move not in ("pickup", "knock", "discard")]
BLOCK = 100  # positions


class LaysAll:
    def act(self, views, masks):
        return np.where(masks[:, PLAY_BEST], PLAY_BEST, 165 - masks[:, ::-1].argmax(axis=1))


def cases(block, is_free):
    """A game after each first action, with what the referee needs to judge the rest of the turn."""
    for seed in range(block * BLOCK, (block + 1) * BLOCK):
        position = random_position(seed, is_free)
        options = Game.from_position(position).rules.model_dump()
        for first, game in starts(position).items():
            if first != "super-romme" and not game.view().owes_first_meld:
                yield random.Random(seed), game, situation_after(position, options, first)


def joker_moves(move, now):
    played = move.played.count(JOKER)
    return {
        "play_joker": played > 0,
        "play_last_joker": 0 < played == now.hand.count(JOKER),
        "play_joker_after_opening": played > 0 and now.opened,
    }


def moves_of(layout, move, now):
    made = joker_moves(move, now) | {
        "meld" if now.opened else "open": layout.new_melds,
        "lay_off": not only_fills_sets(layout, now.options),
        "swap_joker": layout.freed,
    }
    return {name for name in made if made[name]}


def turns_without(barred, now):
    """Each outcome, with the tables that reach it. None stands for any table."""
    is_free, found = now.options["table"] != "fixed", {}
    keeps_table = barred & {"lay_off", "meld" if now.opened else "open"}
    if is_free and not keeps_table:
        for move in free_moves(now):
            made = joker_moves(move, now) | {"swap_joker": JOKER in move.taken}
            if not any(made.get(name) for name in barred):
                found |= dict.fromkeys(outcomes(move, now))
        return found
    for layout, move in legal_layouts(replace(now, options=now.options | {"table": "fixed"})):
        if not moves_of(layout, move, now) & (barred | {"swap_joker"} if is_free else barred):
            table = [*(change.finished for change in layout.changes), *layout.new_melds]
            for outcome in outcomes(move, now):
                found.setdefault(outcome, set()).add(tuple(sorted(map(write_meld, table))))
    return found


def cards_left(outcome, now):
    played, taken, discard = (len(part.split()) for part in outcome)
    return len(now.hand) - played + taken - discard


def reachable(game, strategy):
    """The outcomes that the narrowed masks lead to, by all marks in all orders."""
    found, seen, pending = set(), set(), [game.copy()]
    while pending:
        state = pending.pop()
        free = set(state.legal_actions())
        hold_to(strategy, state.rules, state._state, rounds.FIRST)
        assert set() < set(state.legal_actions()) <= free
        for name in map(action_name, state.legal_actions()):
            verb, _, card = name.partition(" ")
            if verb in ("discard", "end"):
                found.add((*marked(state), card))
            elif verb != "play-best" and marked(further := after(state, name)) not in seen:
                seen.add(marked(further))
                pending.append(further)
    return found


def played_by(player, game):
    """The marks and the finished table of the rest of the turn."""
    game, before, seat = game.copy(), game.view(), game.to_move
    while game.view(seat).turn == before.turn:
        game.step_with(player)
    old, new = (
        Counter(word[0] if "*" in word else word for meld in table for word in meld.split())
        for table in (before.table, game.view(seat).table)
    )
    played, taken = (sorted(read_cards(" ".join(one.elements()))) for one in (new - old, old - new))
    return played, taken, game.view(seat).table


@pytest.mark.parametrize(("block", "is_free"), [(0, False), (1, False), (0, True)])
def test_never_leaves_exactly_the_turns_that_do_without(block, is_free):
    bound = 0
    for rng, game, now in cases(block, is_free):
        barred = set(rng.sample(LAYINGS, rng.choice((1, 2, 2, 3))))
        strategy = Strategy([Habit(never=move) for move in sorted(barred)])
        free, wanted = turns_without(set(), now), turns_without(barred, now)
        if not wanted or any(cards_left(outcome, now) == 0 for outcome in free):
            wanted = dict.fromkeys(free)
        bound += len(wanted) < len(free)
        assert reachable(game, strategy) == set(wanted), (barred, game.render())

        played, taken, table = played_by(WithHabit(LaysAll(), strategy), game)
        assert len(played) - len(taken) == max(
            len(one[0].split()) - len(one[1].split()) for one in wanted
        ), (barred, game.render())
        tables = [
            tables
            for (cards, gains, _), tables in wanted.items()
            if (sorted(read_cards(cards)), sorted(read_cards(gains))) == (played, taken)
        ]
        laid = tuple(sorted(canonical_table(table, 0)))
        assert tables and (tables[0] is None or laid in tables[0]), (barred, game.render())
    assert bound > 5


@pytest.mark.parametrize("is_free", [False, True])
def test_always_keeps_every_going_out_and_no_turn_that_lets_the_move_go(is_free):
    urged = 0
    for rng, game, now in cases(1, is_free):
        move = rng.choice(LAYINGS)
        free, left = turns_without(set(), now), reachable(game, Strategy([Habit(always=move)]))
        assert {one for one in free if cards_left(one, now) == 0} <= left <= set(free)
        if move in ("open", "play_joker") or (now.opened and move in ("meld", "lay_off")):
            # A free table's rearrangements are neither kind of laying alone.
            others = {"meld": {"lay_off", "swap_joker"}, "lay_off": {"meld", "swap_joker"}}
            with_move = set(turns_without(others.get(move, set()), now))
            could = with_move - set(turns_without(others.get(move, set()) | {move}, now))
            idle = {one for one in free if one[:2] == ("", "") and cards_left(one, now)}
            assert idle & left == (set() if could else idle), (move, game.render())
            urged += bool(could and idle)
    assert urged > 5


@pytest.mark.parametrize("is_free", [False, True])
def test_a_pickup_is_barred_unless_it_can_go_out_or_meet_its_duty(is_free):
    kept = Counter()
    for seed in range(2 * BLOCK):
        position = random_position(seed, is_free)
        game = Game.from_position(position)
        options = game.rules.model_dump()
        if "pickup" not in legal_turns(position, options) or options["pickup"] == "whole_pile":
            continue
        now = situation_after(position, options, "pickup")
        goes_out = any(cards_left(one, now) == 0 for one in turns_without(set(), now))
        move = random.Random(seed).choice(("pickup", "open", "meld", "lay_off", "play_joker"))
        hold_to(Strategy([Habit(never=move)]), game.rules, game._state, rounds.FIRST)
        expected = goes_out or (move != "pickup" and bool(turns_without({move}, now)))
        assert (action_id("pickup") in game.legal_actions()) == expected, (move, game.render())
        kept[move == "pickup", expected] += 1
    assert len(kept) >= (3 if is_free else 4)  # of barred or not, by this habit or by its duty
