"""Playing a tournament, from its entrants to its result."""

import json
import math
import os
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import numpy as np

from agents import ranks
from agents.players.own_players import seeded_globals
from agents.players.resolving import (
    PlayerSpec,
    is_file,
    is_object,
    player_name,
    resolve_player,
    runs_of,
)
from romme_env import InputError, PlayerError, Rules, load_rules, play_deals
from romme_env.core.arrays import Array
from romme_env.core.errors import quoted, whole_number
from romme_env.core.files import naming
from romme_env.core.rounds import LARGEST_SEED, people_in
from romme_env.core.rules import DEFAULT_PRESET, RulesLike
from romme_env.sim.duplicate import Records
from romme_lab.common.assessing import add_assessments
from romme_lab.common.output import Outputs, csv_file, provenance, save_record
from romme_lab.common.parallel import chunks, in_order, worker_count
from romme_lab.tournament.schedule import Schedule
from romme_lab.tournament.standings import PLAYER_METRICS, Standings, metrics_by_deal

Entrant = PlayerSpec | Sequence[PlayerSpec]
_Played = tuple[range, dict[str, Array], Records]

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


def tournament(
    entrants: Sequence[Entrant] | Mapping[str, Entrant],
    rules: RulesLike = DEFAULT_PRESET,
    *,
    players: int | None = None,
    games: int | None = None,
    seed: int = 0,
    episode: str = "round",
    precision: float | None = None,
    workers: int | None = None,
    deals_csv: str | os.PathLike[str] | None = None,
    records: str | os.PathLike[str] | None = None,
    recorded_deals: int = DEFAULT_RECORDED_DEALS,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """Plays the entrants against each other, and returns what `romme tournament --json` prints.

    `games` counts rounds (or matches) in all, and is rounded up to whole deals. With `precision`
    it is the most to play. `progress` is called with the games played and the games planned.
    The folder `records` gets a file for each replay of the first `recorded_deals`.
    """
    rules = load_rules(rules)
    names, runs = _named_runs(entrants)
    places = people_in(rules, players, episode)
    schedule = Schedule(tuple(map(len, runs)), places, whole_number("seed", seed, 0, LARGEST_SEED))
    deals = _planned_deals(schedule, games, episode, precision)
    recorded = 0 if records is None else _recorded_deals(recorded_deals, schedule, records)
    arena = _Arena([run for method in runs for run in method], schedule, rules, episode, recorded)
    about = provenance("tournament", rules, schedule.seed) | {"seats": places, "episode": episode}

    standings = Standings(names, schedule.runs)
    outputs, table = Outputs(), ExitStack()
    export = table.enter_context(csv_file(deals_csv))
    with table, closing(arena.play(deals, workers)) as played:
        for chunk, metrics, kept in played:
            if records is not None:
                with outputs.trying():
                    _save_records(Path(records), kept)
            playing_runs = schedule.playing_runs(chunk)
            standings.add(metrics, playing_runs)
            if export:
                origin = about | {"format": "romme-deals", "replays": schedule.replays}
                rows, writer, export = _rows(names, chunk, playing_runs, metrics), export, None
                with outputs.trying(), ExitStack() as draft:
                    draft.push(table.pop_all())  # so that a failure drops the draft
                    writer.write(origin | row for row in rows)
                    table.push(draft.pop_all())
                    export = writer
            if progress:
                progress(standings.deals * schedule.replays, deals * schedule.replays)
            may_stop = standings.deals >= max(FEWEST_DEALS_TO_STOP, 2 * max(schedule.runs))
            if precision and may_stop and standings.precision <= precision:
                break
        with outputs.trying():
            table.close()

    result = about | {"games": standings.deals * schedule.replays, "deals": standings.deals}
    result |= _metrics(standings, schedule, runs, episode)
    if precision:
        reached = bool(standings.estimate("margin").half_width.max() <= precision)
        result |= {"precision": float(precision), "precision_reached": reached}
    return outputs.report(result)


@dataclass(frozen=True)
class _Arena:
    lineup: list[PlayerSpec]
    schedule: Schedule
    rules: Rules
    episode: str
    recorded_deals: int

    def play(self, deals: int, workers: int | None) -> Generator[_Played, None, None]:
        """Each chunk with its metrics and records. Chunks never depend on the number of workers."""
        for spec in self.lineup:
            resolve_player(spec)  # refuses a bad name before any work
        replays = self.schedule.replays
        games = np.clip(deals * replays // CHUNKS_WANTED, *CHUNK_GAMES[self.episode])
        size = math.ceil(games / replays)
        workers = min(worker_count(workers), math.ceil(deals / size))
        try:
            yield from in_order(
                self._play_chunk,
                chunks(range(deals), size),
                1 if any(map(is_object, self.lineup)) else workers,
                processes=any(map(is_file, self.lineup)),
            )
        except PlayerError as error:
            save_fault(error)
            raise

    def _play_chunk(self, deals: range) -> _Played:
        schedule, seed = self.schedule, self.schedule.seed
        seated = schedule.seated(deals)
        entries = np.cumsum((0, *schedule.runs[:-1])) + schedule.playing_runs(deals)
        seatings = entries[np.arange(len(deals))[:, None, None], seated]
        is_python = any(is_file(spec) or is_object(spec) for spec in self.lineup)
        records: Records = {deal: [] for deal in deals if deal < self.recorded_deals}
        with seeded_globals(seed, deals[0]) if is_python else nullcontext():
            lineup = [resolve_player(spec) for spec in self.lineup]
            result = play_deals(
                lineup,
                seatings,
                deals,
                self.rules,
                seed=seed,
                episode=self.episode,
                records=records,
            )
        for deal, replays in records.items():
            for record, seating in zip(replays, seatings[deal - deals[0]].tolist(), strict=True):
                record["players"] = [player_name(self.lineup[entry]) for entry in seating]
                add_assessments(record, [lineup[entry] for entry in seating])
        return deals, metrics_by_deal(result, seated, len(schedule.runs)), records


def _named_runs(entrants: Any) -> tuple[list[str], list[list[PlayerSpec]]]:
    if isinstance(entrants, str) or not isinstance(entrants, Sequence | Mapping):
        raise InputError(f"give the players as a list, not {quoted(entrants)}")
    if not 2 <= len(entrants) <= MOST_ENTRANTS:
        raise InputError(f"a tournament needs 2 to {MOST_ENTRANTS} players, not {len(entrants)}")
    given = entrants.values() if isinstance(entrants, Mapping) else entrants
    runs = [runs_of(entrant) for entrant in given]
    if not all(runs):
        raise InputError("a method needs at least one run")
    if isinstance(entrants, Mapping):
        return list(map(str, entrants)), runs
    return ["+".join(map(player_name, method)) for method in runs], runs


def _planned_deals(schedule: Schedule, games: int | None, episode: str, precision: Any) -> int:
    if precision is not None and not (
        isinstance(precision, Real) and 0 < float(precision) < math.inf
    ):
        raise InputError(f"precision must be a number of points above 0, not {quoted(precision)}")
    if schedule.replays > MOST_REPLAYS:
        raise InputError(
            f"{len(schedule.runs)} players at tables of {schedule.places} would replay each deal "
            f"{schedule.replays} times; enter fewer"
        )
    if games is None:
        games = (GAMES_FOR_A_PRECISION if precision else DEFAULT_GAMES)[episode]
    deals = math.ceil(whole_number("games", games, 1, MOST_GAMES) / schedule.replays)
    return max(deals, 2 * max(schedule.runs))  # an interval needs two deals of each run


def _metrics(
    standings: Standings, schedule: Schedule, runs: list[list[PlayerSpec]], episode: str
) -> dict[str, Any]:
    rows = standings.players(with_ratings=len(schedule.tables) > 1)
    for entrant, (row, method) in enumerate(zip(rows, runs, strict=True)):
        row["copies"] = int((schedule.tables == entrant).sum(1).max())
        if margins := standings.run_margins(entrant):
            named = zip(map(player_name, method), margins, strict=True)
            row["runs"] = [{"name": name} | margin for name, margin in named]
    no_winner = standings.estimate("no_winner_rate").named("no_winner_rate")
    return {"players": rows} | no_winner | {"pairs": standings.pairs(episode)}


def _rows(
    names: list[str], deals: range, playing_runs: Array, metrics: dict[str, Array]
) -> Iterator[dict[str, Any]]:
    for (index, entrant), run in np.ndenumerate(playing_runs):
        row = {"deal": deals[index], "player": entrant, "name": names[entrant], "run": int(run)}
        yield row | {name: float(metrics[name][index, entrant]) for name in PLAYER_METRICS}


def _recorded_deals(wanted: int, schedule: Schedule, folder: str | os.PathLike[str]) -> int:
    with naming(folder):
        if any(Path(folder).glob("deal-*.json")):
            raise InputError("the folder already holds records; choose another")
    return whole_number("recorded deals", wanted, 1, MOST_RECORDS // schedule.replays)


def _save_records(folder: Path, records: Records) -> None:
    with naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for deal, replays in records.items():
        for replay, record in enumerate(replays):
            save_record(folder / f"deal-{deal}-{replay}.json", record)


def save_fault(error: PlayerError) -> None:
    """Adds the file's name to the message. No earlier file is overwritten."""
    if not ranks.is_first():
        return
    try:
        with NamedTemporaryFile(
            "w", dir=".", prefix="fault-", suffix=".json", delete=False
        ) as file:
            json.dump(error.record, file, indent=1)
        note = f"The round up to there is saved in {os.path.basename(file.name)}"
    except OSError as failure:
        note = f"The round could not be saved in this folder: {failure.strerror}"
    error.args = (f"{error}\n{note}",)
