"""A training run: its clock, and when it evaluates, saves and stops."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

import torch

from agents import ranks, workers
from agents.model import checkpoints
from agents.model.agent import Agent, load_agent
from agents.model.experience import Experience
from agents.model.network import Network
from agents.model.own_network import AnyNetwork, OwnNetwork
from agents.signals import deferred_signals
from agents.spec import AgentSpec, PlayerSpec, parse_player
from agents.training import folders, guards
from agents.training.config import Config, checked, load_config, with_overrides
from agents.training.curves import Plot, nowhere, plotting
from agents.training.evaluation import evaluate
from agents.training.folders import STATE_FILE
from agents.training.ppo import Learner
from agents.training.sizing import fitted
from romme_env import Game, InputError, Rules, load_rules
from romme_env.core.files import naming

_FREE_ON_RESUMING = (
    "minutes",
    "steps",
    "device",
    "workers",
    "network",
    "move_time",
    "evaluation_opponents",
)
# How runs trained that were stored before these keys existed.
_BEFORE_THEIR_KEYS = {"optimizer": "adam", "timing_ent_coef": 0.0, "kl_coef": 0.0}


class Finished(InputError):
    """The run to resume has reached its limit."""


class Run:
    """Made by `start` or `resume`, which touch no file until all input is accepted."""

    def __init__(
        self, folder: Path, rulesets: list[Rules], learner: Learner, seconds: float = 0
    ) -> None:
        self.folder, self.rules, self.learner, self.config = (
            folder,
            rulesets[0],
            learner,
            learner.config,
        )
        experience = Experience(rulesets, "whole" if self.config.random_rules else None)
        self.agent = Agent(learner.average, experience, str(folder), self.config.habit)
        self.seconds = seconds
        self.evaluation: dict[str, float] = {}  # the newest
        self._stamp: tuple[int, int] | None = None  # of the folder, as this run knows it

    @classmethod
    def start(
        cls,
        config: Config,
        out: str | os.PathLike[str] | None = None,
        target: PlayerSpec | None = None,
        on_all_cores: bool = False,
    ) -> Self:
        rules = load_rules(config.rules)
        rulesets = [rules, *(load_rules(one.rules, **one.options) for one in config.also)]
        network = _first_network(config)
        resolved = {"players": rules.min_players if config.players is None else config.players}
        if isinstance(network, Network):
            resolved |= {"width": network.width, "blocks": len(network.blocks)}
        config = fitted(config.model_copy(update=resolved), on_all_cores)
        network.load_state_dict(ranks.once(network.state_dict))
        learner = Learner(config, rulesets, network, target=target)
        folder = ranks.once(
            lambda: str(
                folders.fresh_folder(rules) if out is None else folders.unused_folder(Path(out))
            )
        )
        return cls(Path(folder), rulesets, learner)

    @classmethod
    def resume(
        cls,
        folder: str | os.PathLike[str],
        changes: dict[str, Any],
        target: PlayerSpec | None = None,
        on_all_cores: bool = False,
    ) -> Self:
        """Among the changes, `minutes` are further ones, and `steps` is the run's new total."""
        path = Path(folder, STATE_FILE)
        if not path.is_file():
            raise InputError(f"{os.fspath(folder)} is no run to resume: it holds no {STATE_FILE}")
        stamp = folders.stamp_of(Path(folder))
        with checkpoints.reading(path) as (state, header):
            saved = checked(_BEFORE_THEIR_KEYS | header["config"])
            steps, seconds = header["steps"], header["seconds"]
            rulesets = Experience.read(header).rulesets
        with naming(folder):
            checkpoints.check_named(header["config"].get("network"), changes.get("network"))
        config = checked(with_overrides(saved.model_dump(), changes))
        for key, value in saved:
            if key not in _FREE_ON_RESUMING and getattr(config, key) != value:
                raise InputError(
                    f"the run has {key} = {value!r}, which resuming cannot change; "
                    "start a new run from its weights with --init"
                )
        if config.minutes and changes.get("minutes"):
            config = config.model_copy(update={"minutes": config.minutes + seconds / 60})
        named = [*changes.get("opponents", ()), *changes.get("evaluation_opponents", ())]
        for name in (*config.other_players, *config.evaluation_opponents):
            is_named = name in named or name == changes.get("teacher")
            with naming(f"{os.fspath(folder)} needs its opponents and its teacher"):
                runs_code = parse_player(name).runs_code
            if runs_code and not is_named:
                raise InputError(
                    f"the run plays with {name}, and a stored run never runs code by itself; "
                    "name its config again: romme train CONFIG --resume --out RUN"
                )
        config = fitted(config, on_all_cores)
        learner = Learner(config, rulesets, _blank_network(config), steps, target)
        run = cls(Path(folder), rulesets, learner, seconds)
        if run.progress >= 1:
            raise Finished(
                f"{run.folder} is finished, at {steps:,} steps; give further minutes or more steps"
            )
        with checkpoints.reading(path) as (state, _), checkpoints.fitting(config.network):
            run.learner.restore(state)
        run._stamp = stamp
        return run

    @property
    def player(self) -> PlayerSpec:
        """The saved agent, as a tournament takes it."""
        return self._player_at(self.folder)

    @property
    def start_player(self) -> PlayerSpec | None:
        """The agent that a run with `init` began as."""
        first = folders.checkpoint_at(self.folder, 0)
        return self._player_at(first) if self.config.init and ranks.once(first.exists) else None

    def _player_at(self, path: Path) -> PlayerSpec:
        network = self.config.network
        if isinstance(network, type):
            return AgentSpec(str(path), path, network=network)
        return parse_player(f"{path}:network={network}" if network else path)

    @property
    def progress(self) -> float:
        """From 0 to 1, by whichever limit is nearer."""
        steps, minutes = self.config.steps or math.inf, self.config.minutes or math.inf
        return min(1.0, max(self.learner.steps / steps, self.seconds / 60 / minutes))

    def train(self, report: Callable[[], None] = lambda: None) -> None:
        """Trains up to the limit. A signal to stop saves, and then raises KeyboardInterrupt."""
        curves = (
            plotting(self.folder, self.learner.steps) if ranks.is_first() else nullcontext(nowhere)
        )
        with (
            self._claimed(),
            guards.failed_writes(self.folder),
            guards.one_thread(),
            deferred_signals() as stop,
        ):
            try:
                ranks.once(self._save)
                with curves as plot, self._workers():
                    self._loop(plot, stop, report)
            except ConnectionError as error:
                raise ConnectionError(
                    f"{error}. The last checkpoint is kept in {self.folder} for --resume"
                ) from None
            except FloatingPointError as error:
                raise InputError(
                    f"training diverged after {self.learner.steps:,} steps: {error}. The last good "
                    f"checkpoint is kept in {self.folder}; try a lower learning_rate"
                ) from None

    def _loop(self, plot: Plot, stop: threading.Event, report: Callable[[], None]) -> None:
        learner = self.learner
        # This also compiles whatever is left to compile, before the clock starts.
        self._evaluate(plot)
        report()
        origin, is_last = time.monotonic() - self.seconds, False
        while not is_last:
            before, began = learner.steps, time.monotonic()
            metrics = {f"training/{name}": value for name, value in learner.iterate().items()}
            speed = (learner.steps - before) / (time.monotonic() - began)
            plot(learner.steps, metrics | {"training/decisions_per_second": speed})
            # All ranks go by the first one's clock, and a signal to any of them stops all.
            clocks, signals = zip(
                *ranks.gather((time.monotonic() - origin, stop.is_set())), strict=True
            )
            self.seconds, is_stopped = clocks[0], any(signals)
            is_last = self.progress >= 1 or is_stopped
            if is_last or self._milestones(learner.steps) > self._milestones(before):
                ranks.once(self._save)
                if not is_stopped:
                    self._evaluate(plot)
            with suppress(OSError):  # a terminal that was closed must not cost the next save
                report()
        if any(ranks.gather(stop.is_set())):
            raise KeyboardInterrupt

    def _milestones(self, steps: int) -> int:
        """They also fall at an eighth, a quarter and half of the first, where curves are steep."""
        every = self.config.evaluate_every
        return steps // every + sum(steps >= every / part for part in (2, 4, 8))

    def _evaluate(self, plot: Plot) -> None:
        self.evaluation = evaluate(self.agent, self.config, self.learner.opponents)
        plot(self.learner.steps, self.evaluation)

    def _save(self) -> None:
        folders.save(self.folder, self.learner, self.agent.experience, self.seconds)
        self._stamp = folders.stamp_of(self.folder)

    @contextmanager
    def _claimed(self) -> Iterator[None]:
        with ExitStack() as held:
            ranks.once(lambda: held.enter_context(folders.claimed(self.folder, self._stamp)))
            yield

    def _workers(self) -> AbstractContextManager[None]:
        config, learner = self.config, self.learner
        if config.workers in (None, 1):
            return nullcontext()
        Game()  # compiles the engine, or on a first run every worker would
        state = {key: tensor.cpu() for key, tensor in learner.state().items()}
        job = partial(
            _work_along,
            config,
            self.agent.experience.rulesets,
            learner.steps,
            state,
            learner.target,
        )
        return workers.joined_by(job, config.workers)


def train(
    config: str | os.PathLike[str] | None = None,
    /,
    *,
    out: str | os.PathLike[str] | None = None,
    **overrides: Any,
) -> Path:
    """Trains an agent.

    Args:
        config: A TOML file. Without one, the defaults hold.
        out: A new folder for the run; by default one in `runs/`.
        overrides: Any config keys of docs/training.md.

    Returns:
        The run's folder, which is a player.

    Raises:
        InputError: A key or the folder cannot be used, or the training diverged.
    """
    run = Run.start(load_config(config, **overrides), out)
    run.train()
    return run.folder


def _blank_network(config: Config) -> AnyNetwork:
    if config.network:
        return OwnNetwork(config.network, config.seed)
    return Network(config.width, config.blocks)


def _first_network(config: Config) -> AnyNetwork:
    """Further blocks than `init` has start out by changing nothing."""
    base = None if config.init is None else load_agent(config.init, network=config.network).network
    if config.network or isinstance(base, OwnNetwork):
        return base or _blank_network(config)
    if base and "width" in config.model_fields_set and config.width != base.width:
        raise InputError(f"width = {config.width}, but {config.init} has {base.width}")
    if base and "blocks" in config.model_fields_set and config.blocks < len(base.blocks):
        raise InputError(f"blocks = {config.blocks}, but {config.init} has {len(base.blocks)}")
    network = (
        Network(base.width, max(config.blocks, len(base.blocks)))
        if base
        else Network(config.width, config.blocks)
    )
    with guards.one_thread():
        network.initialise(torch.Generator().manual_seed(config.seed))
    network.load_state_dict(base.state_dict() if base else {}, strict=False)
    return network


def _work_along(
    config: Config,
    rulesets: list[Rules],
    steps: int,
    state: dict[str, torch.Tensor],
    target: PlayerSpec | None,
) -> None:
    """What a further worker does. It writes nothing, and goes by the first one's clock."""
    learner = Learner(config, rulesets, _blank_network(config), steps, target)
    learner.restore(state)
    with guards.one_thread(), deferred_signals() as stop, suppress(FloatingPointError):
        Run(Path(), rulesets, learner)._loop(nowhere, stop, lambda: None)
