"""Rules of thumb for when to lay: short lists of tests on the facts, tuned in play.

When to stop holding back is an optimal stopping problem. A deal is played once holding back
throughout, and once more for each turn in which the player could have stopped. Those *branches*
give the result of any rule on that deal, so thousands of rules are compared without further play.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from agents.evaluation.parallel import chunks
from agents.evaluation.tally import Samples
from romme_env import Habit, Player, Strategy, Views
from romme_env.core.arrays import Array
from romme_env.core.cards import KINDS, MAX_SEATS
from romme_env.core.notation import counts_of, read_cards
from romme_env.players import StatefulPlayer, name_of
from romme_env.players.strategies import Facts, as_strategy
from romme_env.sim.duplicate import GAMES_AT_ONCE
from romme_lab.studies.cells import Cell, Contestant
from romme_lab.studies.counting import outcomes_of
from romme_lab.studies.watching import watch

# The move of each choice, and what must hold before it can be held back.
MOVES = {"opening": ("open", []), "joker": ("play_joker_after_opening", ["opened"])}
# The facts that a rule may test, and the step between the numbers that it may name.
STEPS = {
    "turn": 1,
    "cards_left": 1,
    "jokers": 1,
    "opponents_opened": 1,
    "shortest_hand": 1,
    "points": 10,
}
TURNS = 12  # in which a deal branches; few rounds last longer
MOST_LINES = 4
# What a further test must gain, in standard errors of the difference that holding back makes.
PRICE_OF_A_TEST = 0.15
_BITS = (1 << np.arange(TURNS)).astype(np.uint16)
_AT_A_TIME = 64  # candidates, to bound the memory


class Test(NamedTuple):
    fact: str
    is_at_least: bool
    number: int

    def __str__(self) -> str:
        return f"{self.fact} {'>=' if self.is_at_least else '<='} {self.number}"

    def holds(self, facts: Mapping[str, Array]) -> Array:
        values = facts[self.fact]
        return values >= self.number if self.is_at_least else values <= self.number


class Line(NamedTuple):
    lays: bool
    tests: tuple[Test, ...]


# The first line whose tests all hold decides. Where none does, the player lays.
Rule: TypeAlias = tuple[Line, ...]
_Applied: TypeAlias = list[tuple[bool, Array]]  # for each line, where it holds


def as_habits(rule: Rule, choice: str) -> list[Habit]:
    move, always_tested = MOVES[choice]
    habits = []
    for line in rule:
        when = " and ".join([*always_tested, *map(str, line.tests)]) or None
        habits.append(Habit(always=move, when=when) if line.lays else Habit(never=move, when=when))
    return [*habits, Habit(always=move)]


def following(player: Contestant, rule: Rule, choice: str) -> Contestant:
    """The rule goes before any habits that the player has."""
    own = Strategy([]) if player.habit is None else as_strategy(player.habit)
    name = "a rule of thumb" if rule else "no holding back"
    return player._replace(
        habit=replace(own, habits=[*as_habits(rule, choice), *own.habits], name=name)
    )


def count_branches(cell: Cell, deals: range) -> Samples:
    """By deal and own turn: the chances to stop holding back, their facts, and the results.

    The cell's `detail` is the choice, and the metric of the results. Their last column is that of
    holding back throughout. `hand` is the one of the first chance.
    """
    choice, metric = cell.detail
    holding = following(cell.subject, (Line(False, ()),), choice)
    held, own = watch(replace(cell, subject=holding), deals, list(STEPS)), watch(cell, deals)
    results = outcomes_of(held.result, cell.is_subject(deals))[metric]
    samples = {name: np.zeros((len(deals), TURNS)) for name in ("chances", "waits", *STEPS)}
    samples["results"] = np.repeat(results[:, None], TURNS + 1, axis=1).astype(np.float64)
    samples["hand"] = np.zeros((len(deals), KINDS))

    is_chance = (
        held.chances[choice] & (held.facts["turn"] <= TURNS) & (held.facts["cards_left"] > 0)
    )
    for fact in MOVES[choice][1]:
        is_chance &= held.facts[fact]
    games, turns = held.games[is_chance], held.facts["turn"][is_chance]
    samples["chances"][games, turns - 1] = 1
    for name in STEPS:
        samples[name][games, turns - 1] = held.facts[name][is_chance]
    for game, first in zip(*np.unique(games, return_index=True), strict=True):
        samples["hand"][game] = counts_of(read_cards(held.hands[is_chance][first]))
    waited = own.declined[choice] & (own.facts["turn"] <= TURNS)
    samples["waits"][own.games[waited], own.facts["turn"][waited] - 1] = 1

    for some in chunks(range(len(games)), GAMES_AT_ONCE):
        numbers, base = [deals[game] for game in games[some].tolist()], holding.player.build()
        laying = following(cell.subject, (), choice)
        result = cell.play(numbers, _Branching(holding.bind(base), laying.bind(base), turns[some]))
        results = outcomes_of(result, cell.is_subject(numbers))[metric]
        samples["results"][games[some], turns[some] - 1] = results
    return samples


class _Branching:
    """Holds back until each game's own turn to stop, so that all branches share one batch."""

    def __init__(self, holding: Player, laying: Player, stops: Array) -> None:
        self.name, self._holding, self._laying = name_of(laying), holding, laying
        self._stops = stops

    def reset(self, slots: Array) -> None:
        if isinstance(self._laying, StatefulPlayer):  # the two share their base
            self._laying.reset(slots)

    def act(self, views: Views, masks: Array) -> Any:
        lays = Facts.of(views)["turn"] >= self._stops[views.slots // MAX_SEATS]
        answers: dict[int, Any] = {}
        for player, is_asked in ((self._laying, lays), (self._holding, ~lays)):
            (rows,) = is_asked.nonzero()
            answers |= zip(rows.tolist(), player.act(views.select(rows), masks[rows]), strict=True)
        listed = [answers[row] for row in range(len(views))]
        return np.array(listed) if all(isinstance(one, np.integer) for one in listed) else listed


def fit(branches: Samples) -> Rule:
    """The best rule that a local search finds: it adds, replaces or drops one line at a time."""
    if not branches["chances"].any():
        return ()
    search, rule = _Search(branches), Rule()
    while search.worth(best := max(search.neighbours(rule), key=search.worth)) > search.worth(rule):
        rule = best
    return rule


def example(rule: Rule, branches: Samples) -> tuple[Array, dict[str, int], int] | None:
    """A first chance at which the rule holds back: its hand, its facts, and the deciding line."""
    deals = np.flatnonzero(branches["chances"].any(axis=1))
    turns = branches["chances"][deals].argmax(axis=1)
    facts = {name: branches[name][deals, turns].astype(np.int64) for name in STEPS}
    is_open = np.ones(len(deals), bool)
    for number, line in enumerate(rule):
        decides = is_open & np.all([test.holds(facts) for test in line.tests], axis=0)
        if not line.lays and decides.any():
            case = decides.argmax()
            hand = branches["hand"][deals[case]].astype(np.int64)
            return hand, {name: int(facts[name][case]) for name in facts}, number
        is_open &= ~decides
    return None


class _Search:
    """A deal's turns are the bits of one number, so a rule is applied by a few logical steps."""

    def __init__(self, branches: Samples) -> None:
        is_chance, results = branches["chances"] > 0, branches["results"]
        self._chances, self._deals = is_chance @ _BITS, np.arange(len(results))
        tests = list(_tests(branches, is_chance))
        self._holds = {test: test.holds(branches) @ _BITS for test in tests}
        pairs = [pair for pair in combinations(tests, 2) if pair[0].fact != pair[1].fact]
        self._candidates: list[tuple[Test, ...]] = [*((test,) for test in tests), *pairs]

        at_once = results[self._deals, self._stops([])]
        spread = (results[:, TURNS] - at_once).std()
        self._price = PRICE_OF_A_TEST * spread / np.sqrt(len(results))
        # Results are noisy, and the player's own choices are not. So each step away from those
        # costs as much as they gain on average, which keeps a rule from chasing luck.
        waits = is_chance & (branches["waits"] > 0)
        own = self._stops([(False, waits @ _BITS)])
        gains = (results[self._deals, own] - at_once)[own != self._stops([])]
        steps_away = np.zeros(results.shape)
        steps_away[:, 1:] = np.cumsum(is_chance & ~waits, axis=1)
        steps_away[:, :TURNS] += waits
        self._values = results - max(gains.sum() / max(len(gains), 1), 0) * steps_away

    def worth(self, rule: Rule) -> float:
        tests = sum(len(line.tests) for line in rule)
        return float(self._value(self._applied(rule))) - self._price * tests

    def neighbours(self, rule: Rule) -> Iterator[Rule]:
        yield rule
        gaps = [(rule[:at], rule[at + 1 :]) for at in range(len(rule))]
        yield from (before + after for before, after in gaps)
        if len(rule) < MOST_LINES:
            gaps += [(rule[:at], rule[at:]) for at in range(len(rule) + 1)]
        for before, after in gaps if self._candidates else ():
            for lays in (False, True) if after else (False,):
                yield (*before, self._best_line(before, lays, after), *after)

    def _best_line(self, before: Rule, lays: bool, after: Rule) -> Line:
        first, last, worths = self._applied(before), self._applied(after), []
        for start in range(0, len(self._candidates), _AT_A_TIME):
            some = self._candidates[start : start + _AT_A_TIME]
            values = self._value([*first, (lays, np.array(list(map(self._where, some)))), *last])
            worths += (values - self._price * np.array(list(map(len, some)))).tolist()
        return Line(lays, self._candidates[int(np.argmax(worths))])

    def _where(self, tests: Sequence[Test]) -> Array:
        return self._holds[tests[0]] & self._holds[tests[-1]]

    def _applied(self, rule: Rule) -> _Applied:
        return [(line.lays, self._where(line.tests)) for line in rule]

    def _value(self, lines: _Applied) -> Array:
        return self._values.take(self._deals * (TURNS + 1) + self._stops(lines)).mean(axis=-1)

    def _stops(self, lines: _Applied) -> Array:
        """By deal, the first turn in which the lines lay, from 0. `TURNS` stands for none."""
        undecided, laying = self._chances, np.full_like(self._chances, 1 << TURNS)
        for lays, holds in lines:
            if lays:
                laying = laying | undecided & holds
            undecided = undecided & ~holds
        laying = laying | undecided
        return np.bitwise_count(~laying & (laying - 1))


def _tests(branches: Samples, is_chance: Array) -> Iterator[Test]:
    """Those that part the chances, leaving out the rarest values."""
    for fact, step in STEPS.items():
        values = branches[fact][is_chance].astype(np.int64)
        least, most = np.quantile(values, [0.01, 0.99], method="lower").tolist()
        for number in range(least // step * step, most + 1, step):
            if values.min() <= number < values.max():
                yield from (Test(fact, False, number), Test(fact, True, number + 1))
