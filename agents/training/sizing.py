"""Whether a run fits this machine, and how many workers it gets."""

import torch

from agents import ranks
from agents.training.config import Config
from romme_env import InputError
from romme_env.core.memory import check_memory

LARGEST_BATCH = 4_000_000  # decisions, which are all in memory at once
GAMES_FOR_A_WORKER = 64  # with fewer, a further worker would mostly wait for the others
# In bytes. A decision's features stand twice while a rollout is joined.
DECISION_SIZE, GAME_SIZE, PROCESS_SIZE = 7000, 7000, 500_000_000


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
    workers = _workers(config, on_all_cores)
    if workers > config.num_games:
        raise InputError(f"{workers} workers cannot share num_games = {config.num_games}")
    tables = 1 + sum(len(one.players) for one in config.also) + config.tables_at_once
    tables += config.tables_at_once * (bool(config.random_rules) + bool(config.match_share))
    size = config.batch_size * DECISION_SIZE + tables * config.num_games * GAME_SIZE
    check_memory(
        size + (workers - 1) * PROCESS_SIZE,
        f"{config.batch_size:,} decisions an update, with workers = {workers},",
    )
    return config.model_copy(update={"workers": workers})


def _workers(config: Config, on_all_cores: bool) -> int:
    if ranks.count() > 1:  # torchrun has started the processes
        return 1
    if config.workers is not None or not on_all_cores or config.device != "cpu":
        return config.workers or 1
    games = config.tables_at_once * config.num_games
    return max(1, min(ranks.cores(), games // GAMES_FOR_A_WORKER, config.num_games))
