"""A record's costliest turns, and how much of its result was luck."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from agents.evaluation.statistics import Estimate, joint_level, mean_of
from agents.spec import PRETRAINED, AnyPlayer, load_player
from romme_env import Game, IllegalAction, Player, Rules, action_name
from romme_env.core.errors import whole_number
from romme_env.core.result import margins
from romme_env.core.rounds import LARGEST_SEED
from romme_env.game.records import read_record
from romme_env.players import name_of
from romme_env.sim.rewards import reward_scale
from romme_lab.common.moments import Moment, PlayedRound, moments_of, played_rounds
from romme_lab.common.narration import names_in, narrate
from romme_lab.common.output import provenance
from romme_lab.review.decisions import decisions_in
from romme_lab.review.judging import Judgement, judge

DEFAULT_TURNS, ALL_TURNS = 10, 1_000_000
FEWEST_PLAYOUTS, MOST_PLAYOUTS = 100, 100_000_000
CONFIRMING_SHARE = 0.4  # of the playouts
MOST_SUSPECTS = 12
MOST_CONFIRMING_SAMPLES = 0.05  # of the playouts, for one suspect
# Of a usual margin. The adviser's own values are not finer than that, however many the samples.
LEAST_LOSS = 0.02

Progress = Callable[[int, int], None]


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
) -> dict[str, Any]:
    """What `romme review --json` prints. `seat` picks a player, and `round` counts from 1."""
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

        proven = _judge_round(played, adviser, budget, seed, advance)
        places: list[dict[str, Any]] = [
            {"round": played.number + 1, "seat": at, "player": person, "name": names[person]}
            for at, person in enumerate(played.seating)
        ]
        costly += [places[one.decision.game.to_move] | _describe(one) for one in proven]
        if played.game.is_over:
            results += [place | _split(played.game, proven, place["seat"]) for place in places]
    costly = [turn for turn in costly if turn["player"] in shown]
    return provenance("review", rules, seed) | {
        "adviser": name_of(adviser),
        "playouts": budget,
        "rounds": [played.number + 1 for played in rounds],
        "turns": sorted(costly, key=lambda turn: -turn["loss"])[:count],
        "results": [result for result in results if result["player"] in shown],
    }


def default_playouts(rules: Rules, seats: int) -> int:
    """For a round. A playout takes longer with each seat, and on a table that may be rebuilt."""
    return (32_000 if rules.table == "fixed" else 12_000) // seats


def _judge_round(
    played: PlayedRound, adviser: Player, budget: int, seed: int, advance: Callable[[float], None]
) -> list[Judgement]:
    """The decisions whose loss is beyond doubt."""
    decisions, judgements = list(decisions_in(played.moments)), []
    for number, decision in enumerate(decisions):
        share = int(budget * (1 - CONFIRMING_SHARE) / len(decisions))
        # With a joker declared otherwise than the planner would, a whole pile's turn has no line.
        with suppress(IllegalAction):
            judgements.append(judge(decision, adviser, share, [seed, number]))
        advance((1 - CONFIRMING_SHARE) * (number + 1) / len(decisions))

    least = LEAST_LOSS * reward_scale(played.game.rules)
    suspects = [at for at, one in enumerate(judgements) if one.better and one.losses.mean() > least]
    suspects = sorted(suspects, key=lambda at: -judgements[at].losses.mean())[:MOST_SUSPECTS]
    proven = []
    for number, at in enumerate(suspects):
        part = min(CONFIRMING_SHARE / 2 / len(suspects), MOST_CONFIRMING_SAMPLES)
        one = judgements[at].confirmed(max(2, int(budget * part)))
        loss = mean_of(one.losses, joint_level(len(suspects)))
        if loss.low > 0 and loss.mean > least:
            proven.append(one)
        advance(1 - CONFIRMING_SHARE * (1 - (number + 1) / len(suspects)))
    return proven


def _describe(judgement: Judgement) -> dict[str, Any]:
    decision, view = judgement.decision, judgement.decision.game.view()
    better = moments_of(decision.game, judgement.better or ())
    return {
        "turn": view.turn,
        "phase": view.phase,
        "hand": view.hand,
        "table": view.table,
        "pile": view.pile,
        **_line("played", decision.moments),
        **_line("better", better),
        **mean_of(judgement.losses).named("loss"),
        "better_goes_out": better[-1].after.winner == view.seat,
    }


def _line(name: str, moments: list[Moment]) -> dict[str, Any]:
    steps = [
        step for one in moments for step in narrate(one.action, *one.views(one.before.to_move))
    ]
    return {name: steps, f"{name}_actions": [action_name(one.action) for one in moments]}


def _split(game: Game, judgements: list[Judgement], seat: int) -> dict[str, Any]:
    """Margins add up to zero, so what one seat throws away is shared among the others."""
    own = [one for one in judgements if one.decision.game.to_move == seat]
    others = [one for one in judgements if one.decision.game.to_move != seat]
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


def _total(judgements: list[Judgement], weight: float) -> Estimate:
    """Their samples are independent."""
    losses = [mean_of(one.losses) for one in judgements]
    mean = sum(float(loss.mean) for loss in losses)
    return _around(
        weight * mean + 0.0, abs(weight) * np.linalg.norm([loss.half_width for loss in losses])
    )


def _around(mean: Any, half_width: Any) -> Estimate:
    return Estimate(mean, mean - half_width, mean + half_width)
