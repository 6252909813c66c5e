"""Playing a tournament, from its entrants to its result."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from agents import ranks
from agents.evaluation.parallel import chunks
from agents.evaluation.runner import Chunk, Evaluator, Progress, positive
from agents.evaluation.tally import MANY_GROUPS, Tally
from agents.spec import AnyPlayer, PlayerSpec, parse_player, runs_of
from agents.statistics import samples_needed
from agents.supervision import DEFAULT_MOVE_TIME
from romme_env import InputError, Rules, load_rules, play_deals
from romme_env.core.errors import quoted, whole_number
from romme_env.core.rounds import LARGEST_SEED, people_in
from romme_env.core.rules import DEFAULT_PRESET, RulesLike
from romme_env.sim.duplicate import Records
from romme_lab.common.assessing import add_assessments
from romme_lab.common.output import check_outputs, growing_csv, own_folder, provenance, save_record
from romme_lab.common.results import as_plain_data
from romme_lab.tournament.results import TournamentResult
from romme_lab.tournament.schedule import Schedule
from romme_lab.tournament.standings import PLAYER_METRICS, Standings, metrics_by_deal

Entrant = AnyPlayer | Sequence[AnyPlayer]

DEFAULT_GAMES = {"round": 2000, "match": 200}
GAMES_FOR_A_PRECISION = {"round": 1_000_000, "match": 100_000}
MOST_GAMES = 10**12
MOST_ENTRANTS = 32
MOST_REPLAYS = 20_000
DEFAULT_RECORDED_DEALS, MOST_RECORDS = 5, 100_000
# Fewer deals say too little about their own spread to stop on.
FEWEST_DEALS_TO_STOP = 200
# The fewest and most games in a chunk: enough to batch a network, few enough to share out.
CHUNK_GAMES = {"round": (128, 1024), "match": (16, 256)}
CHUNKS_WANTED = 16


def play_tournament(
    entrants: Sequence[Entrant] | Mapping[str, Entrant],
    rules: RulesLike = DEFAULT_PRESET,
    *,
    players: int | None = None,
    games: int | None = None,
    seed: int = 0,
    episode: str = "round",
    precision: float | None = None,
    workers: int | None = None,
    move_time: float = DEFAULT_MOVE_TIME,
    deals_csv: str | os.PathLike[str] | None = None,
    records: str | os.PathLike[str] | None = None,
    recorded_deals: int = DEFAULT_RECORDED_DEALS,
    progress: Progress | None = None,
) -> TournamentResult:
    """Plays the entrants against each other on duplicate deals.

    Args:
        entrants: Players, by any name of docs/tournaments.md. A dictionary names them, and a list
            within is several runs of one method.
        rules: A preset, a rules file or `Rules`.
        players: The size of the table; by default the fewest allowed.
        games: Rounds or matches in all, rounded up to whole deals. With `precision`, the most to
            play.
        seed: Decides the deals.
        episode: "round" or "match".
        precision: Plays until every margin is known to ± so many points.
        workers: Cores to use; by default all.
        move_time: The seconds that your own bot may take for one answer.
        deals_csv: A file that gets a row for each player in each deal.
        records: A folder that gets a record for each replay of the first `recorded_deals`.
        progress: Hears of the games played and planned.

    Returns:
        What `romme tournament --json` prints.

    Raises:
        InputError: An argument cannot be used, or something stopped the play. What was measured
            until then is the error's `result`.
    """
    rules, evaluator = load_rules(rules), Evaluator(workers, move_time)
    names, runs = _named_runs(entrants)
    places = people_in(rules, players, episode)
    schedule = Schedule(tuple(map(len, runs)), places, whole_number("seed", seed, 0, LARGEST_SEED))
    replays, ending = schedule.replays, evaluator.ending
    precision = None if precision is None else positive("precision", precision, "points")
    deals = _planned_deals(schedule, games, episode, precision)
    most = MOST_RECORDS // replays
    recorded = 0 if records is None else whole_number("recorded deals", recorded_deals, 1, most)
    job = _Tables([run for method in runs for run in method], schedule, rules, episode, recorded)
    check_outputs(None if deals_csv is None else Path(deals_csv))
    evaluator.tallies[job] = Tally(groups=MANY_GROUPS)
    standings = Standings(names, runs, schedule, episode)
    about = provenance("tournament", rules, schedule.seed)
    origin = about | {"format": "romme-deals", "seats": places, "episode": episode}

    def deals_needed(tally: Tally) -> int:
        """More deals narrow only the part of an interval that does not come from runs."""
        assert precision
        needed = samples_needed(tally.estimate("margin"), tally.deals, precision)
        return max(needed, FEWEST_DEALS_TO_STOP, schedule.fewest_deals)

    def counted(_: _Tables, played: range, chunk: Chunk) -> bool:
        tally, planned = evaluator.tallies[job], deals
        standings.add(played, chunk.samples)
        with ending.writing():
            for deal, kept in zip(played, chunk.records, strict=False):
                for replay, record in enumerate(kept):
                    save_record(Path(records or "", f"deal-{deal}-{replay}.json"), record)
        rows = _deal_rows(names, schedule, played, chunk)
        export(origin | {"replays": replays} | row for row in rows)
        if precision and tally.deals >= schedule.fewest_deals:
            planned = min(deals, max(deals_needed(tally), tally.deals))
        if progress:
            progress(tally.deals * replays, planned * replays)
        return tally.deals >= planned

    size = math.ceil(np.clip(deals * replays // CHUNKS_WANTED, *CHUNK_GAMES[episode]) / replays)
    evaluator.workers.count = min(evaluator.workers.count, math.ceil(deals / size))
    with evaluator:
        evaluator.admit(job.lineup)
        with own_folder(records, ending), growing_csv(deals_csv, ending) as export:
            if records is not None:
                ranks.once(lambda: _check_unused(Path(records)))
            evaluator.play([job], ((job, part) for part in chunks(range(deals), size)), counted)

    tally = evaluator.tallies[job]
    is_enough = standings.has_enough(tally)
    reached = needed = None
    if precision:
        reached = is_enough and standings.widest_margin(tally) <= precision
        needed = deals_needed(tally) * replays if is_enough else None
    return TournamentResult(
        about=about,
        ending=ending,
        seats=places,
        episode=episode,
        games=tally.deals * replays,
        deals=tally.deals,
        players=standings.players(tally) if is_enough else [],
        no_winner_rate=standings.estimate(tally, "no_winner_rate") if is_enough else None,
        pairs=standings.pairs(tally) if is_enough else [],
        precision=precision,
        precision_reached=reached,
        games_needed=needed,
    )


tournament = as_plain_data(play_tournament, "tournament")


@dataclass(frozen=True, eq=False)
class _Tables:
    """The job of a tournament: every table of its schedule plays each deal."""

    lineup: list[PlayerSpec]
    schedule: Schedule
    rules: Rules
    episode: str
    recorded_deals: int

    @property
    def seed(self) -> int:
        return self.schedule.seed

    def play_chunk(self, deals: range) -> Chunk:
        schedule, players = self.schedule, [spec.build() for spec in self.lineup]
        seated = schedule.seated(deals)
        entries = np.cumsum((0, *schedule.runs[:-1])) + schedule.playing_runs(deals)
        seatings = entries[np.arange(len(deals))[:, None, None], seated]
        records: Records = {deal: [] for deal in deals if deal < self.recorded_deals}
        result = play_deals(
            players,
            seatings,
            deals,
            self.rules,
            seed=self.seed,
            episode=self.episode,
            records=records,
        )
        for replays, of_the_deal in zip(records.values(), seatings, strict=False):
            for record, seating in zip(replays, of_the_deal.tolist(), strict=True):
                record["players"] = [self.lineup[entry].name for entry in seating]
                add_assessments(record, [players[entry] for entry in seating])
        return Chunk(metrics_by_deal(result, seated, len(schedule.runs)), list(records.values()))


def _named_runs(entrants: Any) -> tuple[list[str], list[list[PlayerSpec]]]:
    if isinstance(entrants, str) or not isinstance(entrants, Sequence | Mapping):
        raise InputError(f"give the players as a list, not {quoted(entrants)}")
    if not 2 <= len(entrants) <= MOST_ENTRANTS:
        raise InputError(f"a tournament needs 2 to {MOST_ENTRANTS} players, not {len(entrants)}")
    given = entrants.values() if isinstance(entrants, Mapping) else entrants
    runs = [list(map(parse_player, runs_of(entrant))) for entrant in given]
    if not all(runs):
        raise InputError("a method needs at least one run")
    if isinstance(entrants, Mapping):
        return list(map(str, entrants)), runs
    return ["+".join(run.name for run in method) for method in runs], runs


def _planned_deals(
    schedule: Schedule, games: int | None, episode: str, precision: float | None
) -> int:
    if schedule.replays > MOST_REPLAYS:
        raise InputError(
            f"{len(schedule.runs)} players at tables of {schedule.places} would replay each deal "
            f"{schedule.replays} times; enter fewer"
        )
    if games is None:
        games = (GAMES_FOR_A_PRECISION if precision else DEFAULT_GAMES)[episode]
    deals = math.ceil(whole_number("games", games, 1, MOST_GAMES) / schedule.replays)
    return max(deals, schedule.fewest_deals)


def _deal_rows(
    names: list[str], schedule: Schedule, deals: range, chunk: Chunk
) -> Iterator[dict[str, Any]]:
    for (index, entrant), run in np.ndenumerate(schedule.playing_runs(deals)):
        row = {"deal": deals[index], "player": entrant, "name": names[entrant], "run": int(run)}
        yield row | {name: float(chunk.samples[name][index, entrant]) for name in PLAYER_METRICS}


def _check_unused(folder: Path) -> None:
    if any(folder.glob("deal-*.json")):
        raise InputError(f"{folder}: the folder already holds records; choose another")
