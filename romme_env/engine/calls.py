"""The compiled functions that Python calls. They trust their arguments: `driver` checks them.

Each one compiles everything below it again, so there are few.
"""

from typing import Annotated

import numpy as np
from numba import types

from romme_env.engine import chance, flow, imagining
from romme_env.engine.actions import ACTIONS, NO_ACTION
from romme_env.engine.bots.choose import any_action, choose
from romme_env.engine.bots.strategy import BotKind, Strategy
from romme_env.engine.cards import MAX_SEATS, NO_CARD, clear_counts, copy_counts
from romme_env.engine.chance import Purpose, derive
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import array_of, compiled, entry_point
from romme_env.engine.compiler.record import Array, Record, assign
from romme_env.engine.hand.fits import lay_offs_and_swaps
from romme_env.engine.masks import refusal_of, write_mask
from romme_env.engine.melds import Table
from romme_env.engine.observe import determinization, seat_view
from romme_env.engine.observe.compact import Compact, pack, unpack
from romme_env.engine.observe.features.best_turn import Preview, preview
from romme_env.engine.observe.plain import Observation, encode
from romme_env.engine.observe.rule_inputs import RULE_SLOTS
from romme_env.engine.observe.seat_view import View
from romme_env.engine.planner import turns
from romme_env.engine.planner.proposal import judge_growth
from romme_env.engine.scoring import person_at
from romme_env.engine.state import EVENTS_KEPT, Phase, Round, prefetch
from romme_env.engine.workspace import Workspace

OUTSIDE = -1  # a person whose decisions come from Python


class Scratch(Record):
    """What one thread needs."""

    rule_inputs: Annotated[Array, np.float32, RULE_SLOTS]
    seen: View
    mask: Annotated[Array, np.int8, ACTIONS]
    work: Workspace


SCRATCHES = array_of(Scratch.dtype)
GAMES = array_of(Round.dtype)
VIEWS = array_of(View.dtype)
BOTS = array_of(Strategy.dtype)
TABLES = array_of(Table.dtype)
NUMBERS = array_of(np.int64)
MASKS = array_of(np.int8, 2)
PLAIN = array_of(Observation.dtype)
COMPACT = array_of(Compact.dtype)


@entry_point(SCRATCHES, GAMES, NUMBERS, types.int64, types.int64, NUMBERS)
def deal(
    scratches: Array, games: Array, chosen: Array, stream: int, seed: int, numbers: Array
) -> None:
    """Deals the current round of each match. A deal's number and that round decide the cards."""
    for index in range(len(chosen)):
        game = games[chosen[index]]
        game.standing.key = derive(derive(stream, Purpose.DECK, seed), Purpose.DECK, numbers[index])
        _deal(scratches[0].work, game)


@entry_point(GAMES, array_of(np.int8), types.boolean)
def arrange_deck(games: Array, deck: Array, deals: bool) -> None:
    """Clears the first game, makes the deck its stock (top last), and may deal from it."""
    game = games[0]
    chance.clear(game)
    game.stock_size = len(deck)
    for index in range(len(deck)):
        game.stock[index] = deck[index]
    if deals:
        chance.deal(game)


@entry_point(SCRATCHES, GAMES, NUMBERS, NUMBERS, array_of(np.int64, 2), BOTS)
def play(
    scratches: Array, games: Array, chosen: Array, actions: Array, deciders: Array, bots: Array
) -> None:
    """Takes each action, if any, and lets the bots play on until an outsider has to decide."""
    for index in range(len(chosen)):
        _prefetch_next(games, chosen, index)
        game, action = games[chosen[index]], actions[index]
        while True:
            if action != NO_ACTION:
                if not game.mask[action]:
                    raise RuntimeError("a bot chose an illegal action")
                flow.apply(scratches[0].work, game, action)
            if game.phase == Phase.BETWEEN_TURNS:
                flow.start_turn(scratches[0].work, game)
            decider = deciders[chosen[index], person_at(game.standing, game.to_move)]
            write_mask(
                scratches[0].work, game, decider >= 0 and bots[decider].kind != BotKind.RANDOM
            )
            if game.phase == Phase.OVER:
                if game.standing.is_over or not game.standing.deals_on:
                    break
                game.standing.rounds += 1
                _deal(scratches[0].work, game)
                action = NO_ACTION
                continue
            if decider < 0:
                break
            action = _ask(scratches[0], bots[decider], game)


@entry_point(SCRATCHES, GAMES, NUMBERS, NUMBERS, VIEWS, PLAIN, COMPACT)
def look(
    scratches: Array,
    games: Array,
    chosen: Array,
    seats: Array,
    views: Array,
    plain: Array,
    compact: Array,
) -> None:
    """Writes views, or plain or compact observations: whichever array is not empty."""
    scratch = scratches[0]
    for index in range(len(chosen)):
        _prefetch_next(games, chosen, index)
        game, seat = games[chosen[index]], seats[index]
        view = views[index] if len(views) else scratch.seen
        seat_view.glance(scratch.work.planner, game, seat, view)
        if len(compact):
            seat_view.write_own_mask(game, seat, scratch.mask)
            pack(view, scratch.mask, compact[index])
            continue
        seat_view.count_cards(view)
        if len(plain):
            encode(view, scratch.rule_inputs, plain[index])


@entry_point(SCRATCHES, VIEWS, MASKS, array_of(Preview.dtype))
def preview_all(scratches: Array, views: Array, masks: Array, previews: Array) -> None:
    for index in range(len(views)):
        preview(scratches[0].work, views[index], masks[index], previews[index])


@entry_point(SCRATCHES, VIEWS, types.int64, MASKS)
def imagine(scratches: Array, views: Array, step: int, masks: Array) -> None:
    """Takes one of `imagining.Step` in each view. Only `MASK` needs the masks."""
    for index in range(len(views)):
        if step == imagining.Step.MASK:
            imagining.write_mask(scratches[0].work, views[index], masks[index])
        else:
            imagining.take_step(scratches[0].work, views[index], step)


@entry_point(SCRATCHES, VIEWS, NUMBERS)
def distances(scratches: Array, views: Array, found: Array) -> None:
    for index in range(len(views)):
        found[index] = imagining.distance(scratches[0].work.appraisal, views[index])


@entry_point(VIEWS, types.int64, NUMBERS, NUMBERS)
def fits(views: Array, seat: int, lay_offs: Array, swaps: Array) -> None:
    """A bit for each card that this seat of each view could lay off, or swap for a joker."""
    for index in range(len(views)):
        view = views[index]
        lay_offs[index], swaps[index] = lay_offs_and_swaps(view.rules, view.table, seat)


@entry_point(GAMES, NUMBERS, NUMBERS, MASKS)
def own_masks(games: Array, chosen: Array, seats: Array, masks: Array) -> None:
    for index in range(len(chosen)):
        seat_view.write_own_mask(games[chosen[index]], seats[index], masks[index])


@entry_point(VIEWS, array_of(np.float32), PLAIN)
def observe(views: Array, rule_inputs: Array, plain: Array) -> None:
    for index in range(len(views)):
        encode(views[index], rule_inputs, plain[index])


@entry_point(COMPACT, VIEWS, MASKS)
def unpack_all(compact: Array, views: Array, masks: Array) -> bool:
    are_sound = True
    for index in range(len(compact)):
        are_sound &= unpack(compact[index], views[index], masks[index])
    return are_sound


@entry_point(GAMES, NUMBERS, NUMBERS, array_of(np.float32, 3))
def reveal(games: Array, chosen: Array, seats: Array, states: Array) -> None:
    """Every hand, clockwise from the seat, and in the last row 1 / depth of each stock card."""
    for row in range(len(chosen)):
        game = games[chosen[row]]
        for seat in range(game.seats):
            copy_counts(game.hands[(seats[row] + seat) % game.seats], states[row, seat])
        for place in range(game.stock_size):
            states[row, MAX_SEATS, game.stock[place]] = 1 / (game.stock_size - place)


@entry_point(GAMES, NUMBERS, NUMBERS, array_of(np.int8, 3))
def recall(games: Array, chosen: Array, seats: Array, tokens: Array) -> None:
    """Each seat's latest events as (kind, relative seat, card + 1), oldest first, then zeros."""
    for index in range(len(chosen)):
        game, seat = games[chosen[index]], seats[index]
        count = min(game.event_count, tokens.shape[1], EVENTS_KEPT)
        for place in range(count):
            event = game.events[(game.event_count - count + place) % EVENTS_KEPT]
            tokens[index, place, 0] = event.kind
            tokens[index, place, 1] = seat_view.relative(game, seat, event.seat)
            tokens[index, place, 2] = seat_view.seen_card(event, seat) - NO_CARD


@entry_point(SCRATCHES, VIEWS, MASKS, BOTS, NUMBERS)
def ask_bot(scratches: Array, views: Array, masks: Array, bots: Array, actions: Array) -> None:
    for index in range(len(views)):
        actions[index] = choose(scratches[0].work, bots[0], views[index], masks[index])


@entry_point(SCRATCHES, VIEWS, NUMBERS, NUMBERS, GAMES)
def determinize(scratches: Array, views: Array, chosen: Array, seeds: Array, games: Array) -> None:
    for index in range(len(games)):
        key = derive(seeds[index], Purpose.DETERMINIZATION, 0)
        determinization.sample(scratches[0].work, views[chosen[index]], key, games[index])


@entry_point(GAMES, types.int64)
def refusal(games: Array, action: int) -> int:
    return refusal_of(games[0], action).value


@entry_point(SCRATCHES, GAMES, TABLES, TABLES)
def judge_table(scratches: Array, games: Array, old: Array, new: Array) -> tuple[int, int]:
    """The fault of an arrangement of the first game's marks, and its opening points."""
    game, plan = games[0], scratches[0].work.planner.plan
    return judge_growth(plan, game.rules, game.mover, old[0], new[0]), plan.nearest_points


@entry_point(SCRATCHES, GAMES, TABLES, types.int64)
def lay_table(scratches: Array, games: Array, new: Array, discard: int) -> None:
    """Ends the first game's marking, or its draw by a Super-Rommé, with a table that is legal."""
    game = games[0]
    game.decisions[game.to_move] += 1
    assign(scratches[0].work.before, game.table)
    assign(game.table, new[0])
    if game.phase == Phase.DRAW:
        flow.finish_super_romme(game)
    else:
        flow.finish_laying(scratches[0].work, game, discard)


@entry_point(SCRATCHES, GAMES, types.int64, NUMBERS, NUMBERS, NUMBERS)
def count_openings(
    scratches: Array, games: Array, key: int, numbers: Array, sizes: Array, counts: Array
) -> None:
    """For each size, counts the numbered decks whose top so many cards hold an opening."""
    space, game = scratches[0].work, games[0]
    for number in numbers:
        deck_key = derive(key, Purpose.DECK, number)
        chance.new_deck(game)
        clear_counts(space.counts)
        drawn, opens = 0, False
        for index in range(len(sizes)):
            while drawn < sizes[index]:
                place = drawn + derive(deck_key, Purpose.DECK, drawn) % (game.stock_size - drawn)
                space.counts[game.stock[place]] += 1
                game.stock[place] = game.stock[drawn]
                drawn += 1
            opens = opens or turns.holds_opening(
                space.planner, game.rules, space.counts, game.table
            )
            counts[index] += opens


@compiled
def _prefetch_next(games: Array, chosen: Array, index: int) -> None:
    """Thousands of games outgrow the cache. There, this saves an eighth of a step."""
    if index + 1 < len(chosen):
        prefetch(games[chosen[index + 1]])


@compiled
def _deal(work: Workspace, game: Round) -> None:
    chance.shuffle_deck(game, work.sort_keys)
    chance.deal(game)


@compiled
def _ask(scratch: Scratch, bot: Strategy, game: Round) -> int:
    seat = bits.wide(game.to_move)
    if bot.kind == BotKind.RANDOM:  # needs no view
        return any_action(game.mask, seat_view.noise(game, seat))
    seat_view.glance(scratch.work.planner, game, seat, scratch.seen)
    if bot.kind != BotKind.GREEDY or game.rules.opening_clean_run:  # else it counts no cards
        seat_view.count_cards(scratch.seen)
    return choose(scratch.work, bot, scratch.seen, game.mask)
