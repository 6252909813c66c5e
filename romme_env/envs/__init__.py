"""`Batch` behind the interfaces of Gymnasium, PettingZoo and Stable-Baselines3.

Each adapter, and the library that it needs, is imported on first use.
"""

from typing import TYPE_CHECKING, Any

import gymnasium

from romme_env.core.rules import DEFAULT_PRESET, RulesLike

if TYPE_CHECKING:
    from romme_env.envs.aec import RommeAECEnv
    from romme_env.envs.sb3 import RommeVecEnv

gymnasium.register(
    "Romme-v0",
    entry_point="romme_env.envs.single:RommeEnv",
    vector_entry_point="romme_env.envs.vector:RommeVectorEnv",
)


def aec_env(
    rules: RulesLike = DEFAULT_PRESET, players: int | None = None, **options: Any
) -> "RommeAECEnv":
    """A PettingZoo environment. The options are those of `Romme-v0`, without `opponents`."""
    from romme_env.envs.aec import RommeAECEnv

    return RommeAECEnv(rules, players, **options)


def sb3_env(num_envs: int = 1, **options: Any) -> "RommeVecEnv":
    """The compiled batch of `Romme-v0` as a Stable-Baselines3 `VecEnv`. Needs the extra `sb3`."""
    from romme_env.envs.sb3 import RommeVecEnv

    return RommeVecEnv(num_envs, **options)
