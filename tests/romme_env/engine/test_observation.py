import numpy as np
import pytest

from romme_env import (
    CARD_NAMES,
    OBSERVATION_FIELDS,
    OBSERVATION_SIZE,
    PRESETS,
    Batch,
    Game,
    InputError,
    load_rules,
    observation_field,
)
from tests.referee.cards import bag, holds, read_cards, without
from tests.referee.melds import cards_of, melds_within
from tests.support.stepping import eager

POSITION = {
    "rules": "drov",
    "hands": ["6H KC *", "2S 9D", "AC 10S 3D 3D"],
    "opened": [True, True, False],
    "table": [{"owner": 1, "cards": "5H *6H 7H"}, {"owner": 0, "cards": "8C 8S 8D"}],
    "pile": "4C 9D",
    "stock": "KS 2D",
    "to_move": 0,
    "turn": 12,
}


def cards(observation, name):
    plane = observation_field(observation, name)
    return {CARD_NAMES[card]: plane[card] for card in np.flatnonzero(plane)}


def test_the_fields_cover_the_observation_once():
    places = np.arange(OBSERVATION_SIZE)
    parts = [observation_field(places, name).ravel() for name in OBSERVATION_FIELDS]
    assert np.concatenate(parts).tolist() == places.tolist()


def test_a_field_is_sliced_from_any_stack_of_observations():
    stack = np.zeros((4, 3, OBSERVATION_SIZE))
    assert observation_field(stack, "known").shape == (4, 3, 6, 53)
    assert observation_field(stack, "stock_size").shape == (4, 3)
    with pytest.raises(InputError, match="did you mean 'hand'"):
        observation_field(stack, "hands")
    with pytest.raises(InputError, match=f"{OBSERVATION_SIZE} entries"):
        observation_field(stack[..., 1:], "hand")


def test_the_fields_mean_what_the_table_says():
    seen = Game.from_position(POSITION).observation(0)
    assert cards(seen, "hand") == {"6H": 1, "KC": 1, "*": 1}
    assert cards(seen, "table") == {"5H": 1, "*": 1, "7H": 1, "8C": 1, "8S": 1, "8D": 1}
    assert cards(seen, "own_table") == {"8C": 1, "8S": 1, "8D": 1}
    assert set(cards(seen, "lay_offs")) - {"*"} == {"4H", "8H"}
    assert cards(seen, "swaps") == {"6H": 1}
    assert cards(seen, "pile_top") == {"9D": 1}
    assert cards(seen, "pile_order") == {"9D": 1, "4C": 0.5}
    assert observation_field(seen, "unseen").sum() == 110 - 3 - 6 - 2
    assert observation_field(seen, "hand_points") == pytest.approx(0.36)
    assert observation_field(seen, "stock_size") == pytest.approx((110 - 9 - 6 - 2) / 50)


def test_seats_count_from_the_observer_and_marks_are_private():
    game = Game.from_position(POSITION)
    game.step("draw")
    game.step("play 6H")
    assert cards(game.observation(0), "played") == {"6H": 1}
    seen = game.observation(1)
    assert cards(seen, "played") == {}
    assert observation_field(seen, "hand_sizes") * 13 == pytest.approx([2, 4, 4, 0, 0, 0])
    assert observation_field(seen, "opened").tolist() == [1, 0, 1, 0, 0, 0]
    assert observation_field(seen, "on_turn").tolist() == [0, 0, 1, 0, 0, 0]
    assert observation_field(seen, "refusals")[2, CARD_NAMES.index("9D")] == 1


def test_no_two_presets_look_alike():
    fields = {observation_field(Game(name).observation(), "rules").tobytes() for name in PRESETS}
    assert len(fields) == len(PRESETS)


@pytest.mark.parametrize("preset", PRESETS)
def test_observations_stay_within_their_space(preset):
    rules = load_rules(preset, joker_penalty=1000, turn_limit=30, match_rounds=3)
    batch, generator = Batch(rules, None, 2, seed=1, episode="match"), np.random.default_rng(0)
    step = batch.reset()
    for _ in range(150):
        step = batch.step(eager(step.masks, generator))
        assert np.abs(step.observations).max() <= 10


def test_the_best_melds_of_a_hand_swollen_by_robbing_are_found():
    def melded(hand):
        position = {"rules": "royal", "hands": [hand, "2S"], "opened": [True, True], "turn": 4}
        observation = Game.from_position(position).observation()
        return [observation_field(observation, name).sum() for name in ("melded", "melded_points")]

    swollen = (
        "AC AC 3C 3C 4C 6C 7C 7C 9C 10C JC QC KC 3S 3S 4S 5S 5S 6S 8S 9S 10S JS QS KS KS "
        "AH AH 3H 3H 4H 4H 5H 5H 6H 6H 7H 9H 10H 10H JH QH "
        "AD 2D 4D 5D 6D 6D 7D 7D 8D 9D 10D JD JD QD QD * * * * *"
    )
    assert melded(swollen)[0] == 61  # of 62, as a general MILP solver also finds
    runs = " ".join(f"{rank}{suit}" for rank in (2, 3, 4, 5, 6, 7) for suit in "CHD")
    assert melded(f"{runs} 2C 3C 4C 9S JH KD KD") == pytest.approx([21, 0.9])


@pytest.mark.parametrize("preset", PRESETS)
def test_the_melded_cards_split_into_melds_and_no_split_has_more(preset):
    options = load_rules(preset).model_dump()

    def most_melded(cards, melds):
        fitting = [meld for meld in melds if holds(cards, meld)]
        return max(
            (
                len(meld) + most_melded(without(cards, meld), fitting[index:])
                for index, meld in enumerate(fitting)
            ),
            default=0,
        )

    for seed in range(25):
        game = Game(preset, seed=seed)
        hand = bag(read_cards(" ".join(game.view(0).hand)))
        counts = observation_field(game.observation(0), "melded").astype(int)
        melded = tuple(np.repeat(np.arange(len(counts)), counts).tolist())
        melds = list({cards_of(meld) for meld in melds_within(hand, options)})
        assert len(melded) == most_melded(melded, melds) == most_melded(hand, melds)
