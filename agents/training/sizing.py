"""Whether a run fits this machine, and how many workers it gets."""

import torch

from agents import ranks
from agents.processes import PROCESS_SIZE
from agents.training.config import Config
from romme_env import InputError
from romme_env.core.memory import check_memory, free_memory

LARGEST_BATCH = 4_000_000  # decisions, which are all in memory at once
GAMES_FOR_A_WORKER = 64  # with fewer, a further worker would mostly wait for the others
# In bytes. A decision's features stand twice while a rollout is joined.
DECISION_SIZE, GAME_SIZE = 7000, 14_000


def fitted(config: Config, on_all_cores: bool) -> Config:
    """With the number of workers settled."""
    if config.device == "cuda" and not torch.cuda.is_available():
        raise InputError(
            f"device cuda: PyTorch {torch.__version__} finds no CUDA GPU here; use cpu"
        )
    if config.device == "cuda" and ranks.count() > 1:
        ranks.take_gpu()
    if config.batch_size > LARGEST_BATCH:
        raise InputError(
            f"tables_at_once × num_games × rollout_steps = {config.batch_size:,} decisions for one "
            f"update, but the limit is {LARGEST_BATCH:,}"
        )
    size = config.batch_size * DECISION_SIZE + config.tables_at_once * config.num_games * GAME_SIZE
    if on_all_cores and config.workers is None and config.device == "cpu" and ranks.count() == 1:
        workers, further = _most_workers(config, free_memory() - size), 0
    else:
        workers = (config.workers or 1) if ranks.count() == 1 else 1  # or torchrun has started them
        further = workers - 1
    if workers > config.num_games:
        raise InputError(f"{workers} workers cannot share num_games = {config.num_games}")
    processes = ranks.on_this_machine()
    what = f"on each of {processes} ranks" if processes > 1 else f"with workers = {workers}"
    check_memory(
        processes * size + further * PROCESS_SIZE,
        f"{config.batch_size:,} decisions an update, {what},",
    )
    return config.model_copy(update={"workers": workers})


def _most_workers(config: Config, spare_memory: int) -> int:
    worthwhile = config.tables_at_once * config.num_games // GAMES_FOR_A_WORKER
    fitting = 1 + spare_memory // PROCESS_SIZE
    return max(1, min(ranks.cores(), worthwhile, fitting, config.num_games))
