"""A training run: its folder, its clock, and when it evaluates, saves and stops."""

import itertools
import json
import math
import os
import platform
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from importlib import metadata
from pathlib import Path
from typing import Any, Self

import torch
from torch.utils.tensorboard import SummaryWriter

import romme_env
from agents import ranks
from agents.model import checkpoints
from agents.model.agent import AGENT_FILE, Agent, load_player
from agents.model.network import Network
from agents.training.config import Config, checked, load_config, with_overrides
from agents.training.evaluation import evaluate
from agents.training.ppo import Learner
from agents.training.rollouts import Target
from romme_env import InputError, Rules, load_rules
from romme_env.core.files import naming, remove_drafts, write_whole

RUN_FILE, STATE_FILE, CHECKPOINTS = "run.json", "state.safetensors", "checkpoints"
RUN_VERSION = 1
RUNS = Path("runs")
LARGEST_BATCH = 4_000_000  # decisions, which are all in memory at once
_LIBRARIES = ("numba", "numpy", "torch")
_FREE_ON_RESUMING = ("minutes", "steps", "device")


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
        self.agent = Agent(learner.average, rulesets, str(folder), self.config.habit)
        self.seconds = seconds
        self.evaluation: dict[str, float] = {}  # the newest

    @classmethod
    def start(
        cls, config: Config, out: str | os.PathLike[str] | None = None, target: Target = None
    ) -> Self:
        rules = load_rules(config.rules)
        rulesets = [rules, *(load_rules(one.rules) for one in config.also)]
        _check_device(config)
        _check_size(config)
        if config.init is None:
            network = Network(config.width)
            with _one_thread():
                network.initialise(torch.Generator().manual_seed(config.seed))
        else:
            network = load_player(config.init).network
            if "width" in config.model_fields_set and config.width != network.width:
                raise InputError(f"width = {config.width}, but {config.init} has {network.width}")
        resolved = {
            "width": network.width,
            "players": rules.min_players if config.players is None else config.players,
        }
        config = config.model_copy(update=resolved)
        network.load_state_dict(ranks.once(network.state_dict))
        learner = Learner(config, rulesets, network, target=target)
        folder = ranks.once(
            lambda: _fresh_folder(rules) if out is None else _unused_folder(Path(out))
        )
        return cls(folder, rulesets, learner)

    @classmethod
    def resume(
        cls, folder: str | os.PathLike[str], changes: dict[str, Any], target: Target = None
    ) -> Self:
        """Among the changes, `minutes` are further ones, and `steps` is the run's new total."""
        path = Path(folder, STATE_FILE)
        if not path.is_file():
            raise InputError(f"{os.fspath(folder)} is no run to resume: it holds no {STATE_FILE}")
        with checkpoints.reading(path) as (state, header):
            saved, steps, seconds = checked(header["config"]), header["steps"], header["seconds"]
            rulesets = checkpoints.rulesets_of(header)
        config = checked(with_overrides(saved.model_dump(), changes))
        for key, value in saved:
            if key not in _FREE_ON_RESUMING and getattr(config, key) != value:
                raise InputError(
                    f"the run has {key} = {value!r}, which resuming cannot change; "
                    "start a new run from its weights with --init"
                )
        if config.minutes and changes.get("minutes"):
            config = config.model_copy(update={"minutes": config.minutes + seconds / 60})
        _check_device(config)
        learner = Learner(config, rulesets, Network(config.width), steps, target)
        run = cls(Path(folder), rulesets, learner, seconds)
        if run.progress >= 1:
            raise InputError(
                f"{run.folder} is finished, at {steps:,} steps; give further minutes or more steps"
            )
        with checkpoints.reading(path) as (state, _):
            run.learner.restore(state)
        ranks.once(lambda: remove_drafts(run.folder))
        return run

    @property
    def progress(self) -> float:
        """From 0 to 1, by whichever limit is nearer."""
        steps, minutes = self.config.steps or math.inf, self.config.minutes or math.inf
        return min(1.0, max(self.learner.steps / steps, self.seconds / 60 / minutes))

    def train(self, report: Callable[[], None] = lambda: None) -> None:
        """Trains up to the limit. Ctrl-C and SIGTERM save, and then raise KeyboardInterrupt."""
        steps = self.learner.steps
        # The purge hides what a killed run plotted after its last checkpoint.
        curves = (
            SummaryWriter(
                self.folder.absolute(), purge_step=steps + 1 if steps else 0, flush_secs=5
            )
            if ranks.is_first()
            else nullcontext()
        )
        with (
            _failed_writes(self.folder),
            _one_thread(),
            _deferred_signals() as stop,
            curves as writer,
        ):
            try:
                self._loop(writer, stop, report)
            except FloatingPointError as error:
                raise InputError(
                    f"training diverged after {self.learner.steps:,} steps: {error}. The last good "
                    f"checkpoint is kept in {self.folder}; try a lower learning_rate"
                ) from None

    def _loop(
        self, writer: SummaryWriter | None, stop: threading.Event, report: Callable[[], None]
    ) -> None:
        learner = self.learner
        ranks.once(self._save)
        # This also compiles whatever is left to compile, before the clock starts.
        self._evaluate(writer)
        report()
        origin, is_last = time.monotonic() - self.seconds, False
        while not is_last:
            before, began = learner.steps, time.monotonic()
            metrics = {f"training/{name}": value for name, value in learner.iterate().items()}
            speed = (learner.steps - before) / (time.monotonic() - began)
            self._plot(writer, metrics | {"training/decisions_per_second": speed})
            # All ranks go by the first one's clock, and a signal to any of them stops all.
            clocks, signals = zip(
                *ranks.gather((time.monotonic() - origin, stop.is_set())), strict=True
            )
            self.seconds, is_stopped = clocks[0], any(signals)
            is_last = self.progress >= 1 or is_stopped
            if is_last or self._milestones(learner.steps) > self._milestones(before):
                ranks.once(self._save)
                if not is_stopped:
                    self._evaluate(writer)
            report()
        if any(ranks.gather(stop.is_set())):
            raise KeyboardInterrupt

    def _milestones(self, steps: int) -> int:
        """They also fall at an eighth, a quarter and half of the first, where curves are steep."""
        every = self.config.evaluate_every
        return steps // every + sum(steps >= every / part for part in (2, 4, 8))

    def _evaluate(self, writer: SummaryWriter | None) -> None:
        self.evaluation = ranks.once(lambda: evaluate(self.agent, self.config, self.learner.target))
        self._plot(writer, self.evaluation)

    def _plot(self, writer: SummaryWriter | None, metrics: dict[str, float]) -> None:
        if writer is None:
            return
        for tag, value in metrics.items():
            writer.add_scalar(tag, value, self.learner.steps)

    def _save(self) -> None:
        steps, weights = self.learner.steps, self.learner.average.state_dict()
        versions = {"romme-env": romme_env.__version__, "python": platform.python_version()}
        header = {
            "config": self.config.model_dump(),
            "rulesets": [
                {"rules": rules.preset, "options": rules.model_dump()}
                for rules in self.agent.rulesets
            ],
            "versions": versions | {name: metadata.version(name) for name in _LIBRARIES},
            "steps": steps,
        }
        timed = header | {"seconds": self.seconds}
        with naming(self.folder):
            checkpoints.save(self.folder / STATE_FILE, self.learner.state(), timed)
            checkpoints.save(self.folder / AGENT_FILE, weights, header)
            (self.folder / CHECKPOINTS).mkdir(exist_ok=True)
            checkpoints.save(
                self.folder / CHECKPOINTS / f"{steps:012}.safetensors", weights, header
            )
            text = json.dumps({"version": RUN_VERSION} | timed, indent=2)
            write_whole(self.folder / RUN_FILE, f"{text}\n".encode())


def train(
    config: str | os.PathLike[str] | None = None,
    /,
    *,
    out: str | os.PathLike[str] | None = None,
    **overrides: Any,
) -> Path:
    """Trains by a TOML file and any config keys, and returns the run's folder."""
    run = Run.start(load_config(config, **overrides), out)
    run.train()
    return run.folder


def _check_device(config: Config) -> None:
    if config.device == "cuda" and not torch.cuda.is_available():
        raise InputError(
            f"device cuda: PyTorch {torch.__version__} finds no CUDA GPU here; use cpu"
        )


def _check_size(config: Config) -> None:
    if config.batch_size > LARGEST_BATCH:
        raise InputError(
            f"tables_at_once × num_games × rollout_steps = {config.batch_size:,} decisions for one "
            f"update, but the limit is {LARGEST_BATCH:,}"
        )


def _fresh_folder(rules: Rules) -> Path:
    with naming(RUNS):
        RUNS.mkdir(exist_ok=True)
        for number in itertools.count(1):
            folder = RUNS / f"{rules.preset}-{number}"
            with suppress(FileExistsError):
                folder.mkdir()
                break
    return folder


def _unused_folder(folder: Path) -> Path:
    with naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError("the folder is not empty; choose another, or go on with --resume")
        # Claims the folder against a run that starts in the same moment.
        (folder / CHECKPOINTS).mkdir()
    return folder


@contextmanager
def _failed_writes(folder: Path) -> Iterator[None]:
    """TensorBoard's thread prints a traceback, and its next call raises the same error here."""
    former = threading.excepthook
    threading.excepthook = lambda fault: isinstance(fault.exc_value, OSError) or former(fault)
    try:
        yield
    except ConnectionError:
        raise
    except OSError as error:
        raise InputError(
            f"{folder}: {error.strerror or error}. The last checkpoint is kept for --resume"
        ) from None
    finally:
        threading.excepthook = former


@contextmanager
def _one_thread() -> Iterator[None]:
    """Sums then round alike whatever the number of cores, and the network is too small for more."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def _deferred_signals() -> Iterator[threading.Event]:
    """The first signal only sets the event, so that an update is never saved half done."""
    stop = threading.Event()

    def handle(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    is_main = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    former = {number: signal.signal(number, handle) for number in signals}
    try:
        yield stop
    finally:
        for number, handler in former.items():
            signal.signal(number, handler)
