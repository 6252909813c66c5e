"""A strategy is a player like any other, on any base."""

import pickle
import random

import gymnasium
import numpy as np
import pytest

from agents.search import Search
from romme_env import (
    Batch,
    Bot,
    Game,
    Habit,
    IllegalAction,
    InputError,
    PlayerError,
    Strategy,
    Turn,
    WithHabit,
    action_id,
    play_deals,
)
from romme_env.players import AssessingPlayer, StatefulPlayer, TrainedPlayer
from romme_env.players.strategies import MOVES, HabitCounter
from tests.support.playing import mixed_game
from tests.support.positions_by_hand import at, do, late

OTHER = "4D 6D JS 9S 9C"
CONDITIONS = (None, "turn < 4", "opened", "cards_left > 1", "distance < 3", "points > 40")


class IgnoresMasks:
    """Plays as greedy would in a game that knows of no habit."""

    def act(self, views, masks):
        games = [view.sample(0) for view in views]
        for game in games:
            game._state["mover"]["restraints"] = 0
        return [self.answer(game.resample(seed=0)) for game in games]

    def answer(self, game):
        return Bot("greedy").act(game.views(), game.action_mask()[None])[0]


class GivesTurns(IgnoresMasks):
    def answer(self, game):
        seat, view = game.to_move, game.view()
        if view.phase != "play" or view.owes_first_meld:
            return super().answer(game)
        while (action := super().answer(game)) <= action_id("play-best"):
            game.step(action)
        game.step(action)
        discard = None if action == action_id("end") else game.view(seat).pile[-1]
        return Turn(game.view(seat).table, discard)


class Remembers:
    """Plays as greedy does, and fails if it is asked twice for one decision."""

    def __init__(self):
        self.seen = {}

    def reset(self, slots):
        self.seen |= {slot: set() for slot in slots.tolist()}

    def act(self, views, masks):
        for slot, noise in zip(views.slots.tolist(), views.noise.tolist(), strict=True):
            assert noise not in self.seen[slot]
            self.seen[slot].add(noise)
        return Bot("greedy").act(views, masks)


def turn_of(player, game):
    seat, turn = game.to_move, game.view().turn
    while game.view(seat).turn == turn:
        game.step_with(player)
    return game.view(seat)


def opened_with(hand, table, rules="classic", drawn="2D", **keys):
    return do(
        at(rules, [hand, OTHER], table=table, opened=[True, True], stock=drawn, **keys), "draw"
    )


BASES = ["greedy", "expert", IgnoresMasks(), GivesTurns(), WithHabit("greedy", "open_at_once")]


@pytest.mark.parametrize("base", BASES, ids=["greedy", "expert", "deaf", "turns", "strategy"])
@pytest.mark.parametrize(
    ("move", "table"),
    [
        ("lay_off", ["4H 5H 6H", "7H 8H 9H", "KC KS *K"]),
        ("meld", ["4H 5H 6H 7H 8H 9H *10H"]),
        ("play_joker", ["4H 5H 6H", "7H 8H 9H"]),
    ],
)
def test_any_base_makes_the_best_turn_that_is_left(base, move, table):
    habits = [Habit(never=move), *(Habit(always=one) for one in ("meld", "lay_off"))]
    game = opened_with("7H 8H 9H KC KS * 5C 9D", ["4H 5H 6H"])
    found = turn_of(WithHabit(base, habits), game).table
    if move == "lay_off":
        assert sorted(found) == table
    else:
        assert sum(len(meld.split()) for meld in found) == len(" ".join(table).split())
        assert len(found) == 1 if move == "meld" else "*" not in "".join(found)


@pytest.mark.parametrize("base", BASES, ids=["greedy", "expert", "deaf", "turns", "strategy"])
def test_any_base_keeps_to_a_habit_of_discarding(base):
    game = opened_with("7H 8H 9H KC QD 3C", ["4S 5S 6S"])
    habit = Habit(always="discard", when="card_points == 3")
    assert turn_of(WithHabit(base, habit), game).pile[-1] == "3C"


def test_a_restrained_play_best_is_one_decision_of_the_base():
    asked = []

    def lays_all(observation, mask):
        asked.append(
            action_id("play-best") if mask[action_id("play-best")] else mask.nonzero()[0][-1]
        )
        return asked[-1]

    game = opened_with("7H 8H 9H 3S * 5C 9D", ["4S 5S 6S"])
    view = turn_of(WithHabit(lays_all, Habit(never="play_joker", when="jokers")), game)
    assert sorted(view.table) == ["3S 4S 5S 6S", "7H 8H 9H"] and len(asked) == 2


def test_the_first_habit_that_holds_decides():
    def opens(*habits):
        game = do(at("classic", ["10H JH QH KH 2C 5S 7D", OTHER], stock="9D"), "draw")
        return turn_of(WithHabit("greedy:open_after=20", habits), game).opened[0]

    never, always = Habit(never="open", when="turn < 8"), Habit(always="open")
    assert not opens(never, always) and opens(always, never)
    assert opens(Habit(never="open", when="turn < 7"), always)
    assert not opens(Habit(always="open", when="turn < 7"))


def test_the_last_joker_is_kept_and_the_others_are_played():
    game = opened_with("7H 8H KC KS * * 5C 9D", [])
    view = turn_of(WithHabit("greedy", Habit(never="play_last_joker")), game)
    assert (view.hand.count("*"), view.table) == (1, ["KC KS *K"])


def test_a_joker_is_freed_or_left():
    for verdict, base, jokers in (("always", "greedy:hold_melds=99", 0), ("never", "greedy", 1)):
        game = opened_with("5S 2C 9D KD QC", ["4S *5S 6S"], "ass")
        view = turn_of(WithHabit(base, Habit(**{verdict: "swap_joker"})), game)
        assert ("5S" in view.hand + view.pile) == bool(jokers)


@pytest.mark.parametrize(
    ("rules", "hand", "pile"),
    [("classic", "10H JH QH KH 2C 2D", "2S"), ("pik-dame", "7H 8H 2C 2D", "2S QS 9H")],
)
def test_no_habit_stops_going_out_by_a_pickup(rules, hand, pile):
    game = at(rules, [hand, OTHER], pile=pile, stock="5D")
    turn_of(WithHabit("greedy", [Habit(never=move) for move in MOVES]), game)
    assert game.winner == 0


def test_no_habit_stops_going_out_by_a_draw():
    keys = {"table": ["4S 5S 6S"], "opened": [True] * 3, "pile": "KD"}
    for hand, expected in (("7S", 0), ("8S", None)):
        game = at("dskv", [hand, OTHER, "2C 5C"], stock="QH", **keys)
        turn_of(WithHabit("greedy", Habit(always="pickup")), game)
        assert (game.winner, "QH" in game.view(0).pile) == (expected, expected == 0)


def test_a_forced_pickup_is_laid_against_the_habit():
    game = late("pik-dame", ["7H 8H 2C", OTHER], "", "9H")
    assert turn_of(WithHabit("greedy", Habit(never="open")), game).opened[0]


@pytest.mark.parametrize(("verdict", "cards"), [("always", 7), ("never", 5)])
def test_a_habit_of_knocking(verdict, cards):
    game = do(at("ass", ["2C 5S", "7H 8H 2D 5C QS", "3S KD"], pile="9H", to_move=0), "draw")
    game.step_with(WithHabit("greedy", Habit(**{verdict: "knock"}, when="card_melds")))
    assert len(game.view(1).hand) == cards


@pytest.mark.parametrize("seed", range(24))
def test_any_habits_on_any_base_finish_a_game_under_any_rules(seed):
    rng, game = random.Random(seed), mixed_game(seed, turn_limit=16)

    def habits():
        verdicts = ({rng.choice(("never", "always")): move} for move in rng.sample([*MOVES], 4))
        return [Habit(**verdict, when=rng.choice(CONDITIONS)) for verdict in verdicts]

    lineup = [WithHabit(rng.choice([*BASES, "random"]), habits()) for _ in range(game.seats)]
    lineup[0] = WithHabit(lineup[0], habits())
    while not game.is_over:
        game.step_with(lineup[game.to_move])
    assert Game.from_record(game.record()).scores() == game.scores()


def scores_of(player, rules="classic", deals=60):
    return play_deals([player, "counter"], [[0, 1]], deals, rules).scores


def test_a_function_of_the_facts_plays_as_the_same_text_does():
    def played(opening, discard):
        habits = [Habit(never="open", when=opening), Habit(never="discard", when=discard)]
        return scores_of(WithHabit("greedy", Strategy(habits, {"n": 5})))

    by_text = played("turn < n and not opponents_opened", "card_points < n")
    by_function = played(
        lambda facts: facts.turn < facts.n and not facts.opponents_opened,
        lambda facts: facts["card_points"] < 5,
    )
    assert (by_text == by_function).all() and (by_text != scores_of("greedy")).any()


def test_it_plays_alike_in_a_batch_one_game_at_a_time_and_inside_another_player():
    player = WithHabit("counter", [Habit(never="play_joker"), Habit(never="lay_off")])

    class Own:
        def act(self, views, masks):
            return [inner.act(views.select([row]), masks[[row]])[0] for row in range(len(views))]

    inner = pickle.loads(pickle.dumps(player))
    assert (scores_of(player, deals=12) == scores_of(Own(), deals=12)).all()


def test_it_can_do_just_what_its_base_can():
    plain, stateful = WithHabit("greedy", "hold_jokers"), WithHabit(Remembers(), "hold_jokers")
    assert not any(
        isinstance(plain, one) for one in (StatefulPlayer, AssessingPlayer, TrainedPlayer)
    )
    assert (scores_of(stateful) == scores_of(plain)).all()


def test_a_fault_of_the_base_is_still_reported():
    for answer in (action_id("knock"), "nonsense", Turn(["2C 3C 9H"], "2C")):
        faulty = type("Faulty", (), {"act": lambda _, views, masks, one=answer: [one] * len(views)})
        with pytest.raises(PlayerError, match="illegal move"):
            scores_of(WithHabit(faulty(), "delay_opening"))


def test_search_does_not_overrule_its_base():
    table = ["4H 5H 6H", "8C 9C 10C", "3S 4S 5S 6S", "9H 10H JH", "8S 9S 10S"]

    def opens(base):
        game = at("classic", ["AH AS AC AD KH KS KC 2C 5S 7D", "4D"], stock="9D", table=table)
        return turn_of(Search(base, 200), do(game, "draw")).opened[0]

    assert opens("greedy:open_after=20,give_up=0")
    assert not opens(waiter := WithHabit("greedy", Habit(never="open")))
    assert not opens(WithHabit(waiter, "hold_jokers"))


def test_an_environment_takes_a_habit():
    def may_open(**options):
        env = gymnasium.make("Romme-v0", **options)
        return any(
            env.reset(seed=seed)[1]["action_mask"][action_id("play-best")] for seed in range(20)
        )

    assert may_open() and not may_open(habit="delay_opening")


def test_a_batch_says_when_a_habit_refuses_an_action_and_replays_its_games():
    game = opened_with("7H 8H 9H 3S * 5C 9D", ["4S 5S 6S"])
    batch = Batch.from_games([game], habit=Habit(never="play_joker"))
    batch.reset()
    with pytest.raises(IllegalAction, match="habit"):
        batch.step(["play *"])
    step = batch.step(["play-best"])
    assert sorted(batch.game(0).view().played) == ["3S", "7H", "8H", "9H"]
    assert batch.game(0).legal_actions() == np.flatnonzero(step.masks[0]).tolist()


@pytest.mark.parametrize("base", ["greedy", Remembers()], ids=["greedy", "with a memory"])
def test_counts_tell_a_habit_that_acts_from_one_that_does_not(base):
    habits = [
        Habit(never="open", when="turn <= 3"),
        Habit(always="open"),  # as greedy does anyway
        Habit(never="meld", when="turn > 1000"),
        Habit(never="play_last_joker", when="opened"),
    ]
    player, deals = WithHabit(base, habits), 60
    counter = HabitCounter(player)
    result = play_deals([counter, "counter"], [[0, 1]], deals)[:, 0]
    counts, free = counter.take_counts(deals), play_deals(["greedy", "counter"], [[0, 1]], deals)
    assert (result.scores == scores_of(player)[:, 0]).all()
    assert (counts.turns == (result.turns + 1) // 2).all()
    assert (counts.held[:, :3] == np.c_[counts.turns.clip(0, 3), counts.turns, [0] * deals]).all()
    opened_in = free.opening_turn[:, 0, 0]
    is_early = (opened_in >= 0) & (opened_in < 3) & ~(free.hand_romme & free.won[..., 0])[:, 0]
    assert ((counts.changed[:, 0] > 0) == is_early).all()
    assert counts.changed.any(axis=0).tolist() == [True, False, False, True]
    assert (result.scores == free.scores[:, 0])[~counts.changed.any(axis=1)].all()
    assert not counter.take_counts(deals).turns.any()


def test_a_file_on_a_bot_goes_wherever_a_bot_s_name_does(tmp_path):
    file = tmp_path / "late.toml"
    file.write_text('base = "greedy"\n[[habit]]\nnever = "open"\nwhen = "turn < 4"')
    named, built = (
        play_deals([one, "greedy"], [[0, 1]], 20).scores.tolist()
        for one in (str(file), WithHabit("greedy", file))
    )
    assert named == built != play_deals(["greedy"], [[0, 0]], 20).scores.tolist()
    assert gymnasium.make("Romme-v0", opponents=str(file)).reset(seed=1)[1]["action_mask"].any()
    file.write_text('[[habit]]\nnever = "open"')
    with pytest.raises(InputError, match=r"late\.toml: base: .*'pretrained'.*load_player"):
        gymnasium.make("Romme-v0", opponents=str(file))
