"""`romme train`"""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from romme_lab.commands.options import (
    EpisodeOverride,
    JsonOption,
    MoveTimeOverride,
    PlayersOption,
    RulesOverride,
    TrainingWorkers,
)
from romme_lab.common.terminal import INTERRUPTED, progress_bar

if TYPE_CHECKING:
    from agents.training.runs import Run
    from romme_lab.tournament.results import TournamentResult

# The finished agent plays so many rounds against each of these, and against its start.
FINAL_ROUNDS, FINAL_OPPONENTS, START = 10_000, ("greedy", "counter", "pretrained"), "start"
FEWEST_GAMES = 12
BAR_STEPS = 1000


def train(
    config: Annotated[
        Path | None,
        Argument(metavar="CONFIG", help="A TOML file; see configs/. The flags override it."),
    ] = None,
    rules: RulesOverride = None,
    players: PlayersOption = None,
    minutes: Annotated[
        float | None, Option(help="Stop after so much training.", show_default="3")
    ] = None,
    steps: Annotated[int | None, Option(help="Stop after so many decisions.")] = None,
    seed: Annotated[
        int | None,
        Option(help="The same seed, steps and workers give the same weights.", show_default="0"),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="An unused folder.", show_default="a new one in runs/"),
    ] = None,
    episode: EpisodeOverride = None,
    init: Annotated[
        str | None,
        Option(
            metavar="RUN|pretrained",
            help="Fine-tune these weights. Keys that you leave unset take gentler values.",
        ),
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Go on with the run in --out, or in place of CONFIG.")
    ] = False,
    device: Annotated[
        str | None, Option(metavar="cpu|cuda", help="Where the network runs.", show_default="cpu")
    ] = None,
    workers: TrainingWorkers = None,
    move_time: MoveTimeOverride = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Any config key; may be given many times."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Train an agent by self-play, then play it against other players on unseen deals."""
    from agents.training.config import load_config, read_settings, with_overrides
    from agents.training.runs import Run
    from romme_lab.common.output import provenance, to_json
    from romme_lab.common.results import conclude
    from romme_lab.tournament.results import print_tournament

    flags = {
        "rules": rules,
        "players": players,
        "episode": episode,
        "init": init,
        "workers": workers,
        "move_time": move_time,
    }
    overrides = flags | {"minutes": minutes, "steps": steps, "seed": seed, "device": device}
    overrides = with_overrides(read_settings(settings or []), overrides)
    run = (
        _resumed(config, out, overrides)
        if resume
        else Run.start(load_config(config, **overrides), out, on_all_cores=True)
    )
    print(f"Training into {run.folder}; `tensorboard --logdir` shows its curves.", file=sys.stderr)
    try:
        with training_bar(run, run.config.evaluation_opponents) as report:
            run.train(report)
    except KeyboardInterrupt:
        print(f"Stopped. To go on: romme train --resume {quote(str(run.folder))}", file=sys.stderr)
        raise Exit(INTERRUPTED) from None

    tournaments = _final_tournaments(run)
    ending, steps = list(tournaments.values())[-1].ending, run.learner.steps
    if as_json:
        about = provenance("training", run.rules, run.config.seed) | {"complete": not ending.cause}
        totals = {"out": str(run.folder), "steps": steps, "seconds": run.seconds}
        played = {bot: result.as_data() for bot, result in tournaments.items()}
        if START in tournaments:
            totals["got_worse"] = _better_one(tournaments[START]) == 1
        print(to_json(about | totals | {"tournaments": played}))
    else:
        speed = steps / run.seconds
        print(f"{run.folder}: {steps:,} decisions in {run.seconds:.0f} s, {speed:,.0f} a second")
        for result in tournaments.values():
            print()
            print_tournament(result)
        if START in tournaments and tournaments[START].players:
            print(f"\n{_verdict(run, tournaments[START])}")
    conclude(ending)


def _resumed(config: Path | None, out: Path | None, overrides: dict[str, Any]) -> "Run":
    from agents.training.config import read_config, with_overrides
    from agents.training.runs import Run
    from romme_env import InputError

    if out is None:
        config, out = None, config
    if out is None:
        raise InputError("name the run to go on with: romme train --resume RUN")
    return Run.resume(
        out, with_overrides(read_config(config) if config else {}, overrides), on_all_cores=True
    )


def _final_tournaments(run: "Run") -> dict[str, "TournamentResult"]:
    from agents.training.evaluation import episodes_for
    from romme_lab.tournament.running import play_tournament

    config, player, results = run.config, run.player, {}
    games = episodes_for(FINAL_ROUNDS, config, run.rules)
    opponents: dict[str, tuple[Any, int]] = {
        name: (name, games) for name in FINAL_OPPONENTS if name != config.init
    }
    if start := run.start_player:
        # Even a short run can do harm, and a small sample would hide it.
        opponents[START] = start, episodes_for(FINAL_ROUNDS, config, run.rules, shortest=0.4)
    for name, (opponent, games) in opponents.items():
        with progress_bar(f"Playing {name}", "games") as progress:
            results[name] = play_tournament(
                {player.name: player, "its start": opponent}
                if name == START
                else [player, opponent],
                run.rules,
                players=config.players,
                games=max(FEWEST_GAMES, games),
                seed=config.seed,
                episode=config.episode,
                move_time=config.move_time,
                progress=progress,
            )
        if results[name].ending.stop:
            break
    return results


def _better_one(result: "TournamentResult") -> int | None:
    return result.pairs[0].better if result.pairs else None


def _verdict(run: "Run", result: "TournamentResult") -> str:
    start, better = run.config.init, _better_one(result)
    lead = result.pairs[0].lead.text("+.2f", f"points a {result.episode}", in_words=True)
    if better is None:
        return f"Training made no clear difference: the lead over its start, {start}, is {lead}."
    if better == 0:
        return f"Training made it better: the lead over its start, {start}, is {lead}."
    return (
        f"Training made it worse: the lead over its start, {start}, is {lead}. "
        f"Keep using {start}, or train again with a lower learning_rate."
    )


@contextmanager
def training_bar(run: "Run", opponents: Iterable[str]) -> Iterator[Callable[[], None]]:
    """A progress bar, and above it a line for each evaluation."""
    before, shown = run.progress, None
    with progress_bar("Training") as progress:

        def report() -> None:
            nonlocal shown
            progress(round(BAR_STEPS * (run.progress - before) / (1 - before)), BAR_STEPS)
            if run.evaluation is not shown:
                shown = run.evaluation
                margins = ", ".join(f"{bot} {shown[f'margin/{bot}']:+.1f}" for bot in opponents)
                print(f"{run.learner.steps:>13,} decisions: margin over {margins}", file=sys.stderr)

        yield report
