"""A record's costliest turns, and how much of its result was luck."""

from collections.abc import Callable
from typing import Any

import numpy as np

from agents.spec import PRETRAINED, AnyPlayer, load_player
from agents.statistics import Estimate, mean_of
from romme_env import Game, Player, Rules
from romme_env.core.errors import whole_number
from romme_env.core.result import margins
from romme_env.core.rounds import LARGEST_SEED
from romme_env.game.records import read_record
from romme_env.players import name_of
from romme_lab.advice.reasons import reasons_for
from romme_lab.advice.weighing import Progress
from romme_lab.common.moments import PlayedRound, played_rounds
from romme_lab.common.narration import describe_line, names_in
from romme_lab.common.output import provenance
from romme_lab.common.tabular import Results
from romme_lab.review.decisions import decisions_in
from romme_lab.review.judging import Finding, suspect

DEFAULT_TURNS, ALL_TURNS = 10, 1_000_000
FEWEST_PLAYOUTS, MOST_PLAYOUTS = 100, 100_000_000
CONFIRMING_SHARE = 0.4  # of the playouts
MOST_SUSPECTS = 12
MOST_CONFIRMING_SAMPLES = 0.05  # of the playouts, for one suspect


def review(
    record: dict[str, Any],
    player: AnyPlayer = PRETRAINED,
    *,
    seat: int | None = None,
    round: int | None = None,
    turns: int = DEFAULT_TURNS,
    playouts: int | None = None,
    seed: int = 0,
    progress: Progress = lambda done, planned: None,
) -> Results:
    """Finds the costliest turns of a recorded round or match.

    Args:
        record: As `game.record()` gives it.
        player: Who judges, by any name that a tournament takes.
        seat: Lists only this player's turns.
        round: Reviews only this round of a match, counted from 1.
        turns: The most turns to list.
        playouts: The budget for each round. A larger one finds smaller mistakes.
        seed: Decides the deals of the hidden cards.
        progress: Hears of the work done and planned.

    Returns:
        What `romme review --json` prints.

    Raises:
        InputError: The record does not replay, or an argument is out of range.
    """
    checked = read_record(record)
    names, rules = names_in(checked), checked.rounds[0].rules
    rounds = played_rounds(checked)[1]
    if round is not None:
        rounds = [rounds[whole_number("round", round, 1, len(rounds)) - 1]]
    shown = range(len(names)) if seat is None else [whole_number("seat", seat, 0, len(names) - 1)]
    count = whole_number("turns", turns, 1, ALL_TURNS)
    seed = whole_number("seed", seed, 0, LARGEST_SEED)
    if playouts is None:
        playouts = default_playouts(rules, rounds[0].game.seats)
    budget = whole_number("playouts", playouts, FEWEST_PLAYOUTS, MOST_PLAYOUTS)
    adviser = load_player(player)

    costly, results = list[dict[str, Any]](), list[dict[str, Any]]()
    for done, played in enumerate(rounds):

        def advance(share: float, done: int = done) -> None:
            progress(int(100 * (done + share)), 100 * len(rounds))

        found = _judge_round(played, adviser, budget, seed, advance)
        proven = [one for one in found if one.is_proven]
        places: list[dict[str, Any]] = [
            {"round": played.number + 1, "seat": at, "player": person, "name": names[person]}
            for at, person in enumerate(played.seating)
        ]
        costly += [places[one.decision.game.to_move] | _describe(one) for one in found]
        if played.game.is_over:
            results += [place | _split(played.game, proven, place["seat"]) for place in places]
    costly = [turn for turn in costly if turn["player"] in shown]
    listed = sorted(costly, key=lambda turn: (not turn["better_goes_out"], -turn["loss"]))[:count]
    data = provenance("review", rules, seed) | {
        "adviser": name_of(adviser),
        "playouts": budget,
        "rounds": [played.number + 1 for played in rounds],
        "turns": sorted(listed, key=lambda turn: -turn["loss"]),
        "results": [result for result in results if result["player"] in shown],
    }
    return Results(data, "turns")


def default_playouts(rules: Rules, seats: int) -> int:
    """For a round. A playout takes longer with each seat, and on a table that may be rebuilt."""
    return (32_000 if rules.table == "fixed" else 12_000) // seats


def _judge_round(
    played: PlayedRound, adviser: Player, budget: int, seed: int, advance: Callable[[float], None]
) -> list[Finding]:
    """The decisions whose loss is beyond doubt, and each that missed going out."""
    decisions, found = list(decisions_in(played.moments)), []
    for number, decision in enumerate(decisions):
        share = int(budget * (1 - CONFIRMING_SHARE) / len(decisions))
        if finding := suspect(decision, adviser, share, [seed, number]):
            found.append(finding)
        advance((1 - CONFIRMING_SHARE) * (number + 1) / len(decisions))

    missed = [one for one in found if one.misses_going_out]
    others = [one for one in found if not one.misses_going_out]
    suspects = missed + sorted(others, key=_least_loss, reverse=True)[:MOST_SUSPECTS]
    confirmed = []
    for number, finding in enumerate(suspects):
        part = min(CONFIRMING_SHARE / 2 / len(suspects), MOST_CONFIRMING_SAMPLES)
        confirmed.append(finding.confirmed(max(2, int(budget * part)), len(suspects)))
        advance(1 - CONFIRMING_SHARE * (1 - (number + 1) / len(suspects)))
    return [one for one in confirmed if one.is_proven or one.misses_going_out]


def _least_loss(finding: Finding) -> float:
    """Less one standard error, so that a noisy decision does not crowd out a sure one."""
    return float(finding.losses.mean() - finding.losses.std() / np.sqrt(len(finding.losses)))


def _describe(finding: Finding) -> dict[str, Any]:
    game, view = finding.decision.game, finding.decision.game.view()
    lines = finding.decision.line, finding.better
    played, better = (describe_line(game, line) for line in lines)
    return {
        "turn": view.turn,
        "phase": view.phase,
        "hand": view.hand,
        "table": view.table,
        "pile": view.pile,
        "played": played["steps"],
        "played_actions": played["actions"],
        "played_reasons": list(map(str, reasons_for(game, *lines))),
        "better": better["steps"],
        "better_actions": better["actions"],
        "reasons": list(map(str, reasons_for(game, *reversed(lines)))),
        **mean_of(finding.losses).named("loss"),
        "better_goes_out": better["goes_out"],
    }


def _split(game: Game, findings: list[Finding], seat: int) -> dict[str, Any]:
    """Margins add up to zero, so what one seat throws away is shared among the others."""
    own = [one for one in findings if one.decision.game.to_move == seat]
    others = [one for one in findings if one.decision.game.to_move != seat]
    lost, given = _total(own, -1), _total(others, 1 / (game.seats - 1))
    margin = float(margins(np.array(game.scores()))[seat])
    luck = _around(margin - lost.mean - given.mean, np.hypot(lost.half_width, given.half_width))
    return {
        "score": game.scores()[seat],
        "margin": margin,
        **lost.named("own_play"),
        **given.named("others_play"),
        **luck.named("luck"),
        "mistakes": len(own),
    }


def _total(findings: list[Finding], weight: float) -> Estimate:
    """Their samples are independent."""
    losses = [mean_of(one.losses) for one in findings]
    mean = sum(float(loss.mean) for loss in losses)
    return _around(
        weight * mean + 0.0, abs(weight) * np.linalg.norm([loss.half_width for loss in losses])
    )


def _around(mean: Any, half_width: Any) -> Estimate:
    return Estimate(mean, mean - half_width, mean + half_width)
