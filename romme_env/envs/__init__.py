"""`Batch` behind the interfaces of Gymnasium, PettingZoo, Stable-Baselines3 and Tianshou.

Each adapter, and the library that it needs, is imported on first use.
"""

from typing import TYPE_CHECKING, Any

import gymnasium

from romme_env.core.rules import DEFAULT_PRESET, RulesLike

if TYPE_CHECKING:
    from romme_env.envs.aec import RommeAECEnv
    from romme_env.envs.sb3 import RommeVecEnv
    from romme_env.envs.tianshou import TianshouEnv

for _name, _observation in (("Romme-v0", "plain"), ("Romme-v1", "features")):
    gymnasium.register(
        _name,
        entry_point="romme_env.envs.single:RommeEnv",
        vector_entry_point="romme_env.envs.vector:RommeVectorEnv",
        kwargs={"observation": _observation},
    )


def aec_env(
    rules: RulesLike = DEFAULT_PRESET, players: int | None = None, **options: Any
) -> "RommeAECEnv":
    """A PettingZoo environment, with an agent for each player.

    `rules`, `players` and `options` are those of `Romme-v0`, without `opponents`.
    """
    from romme_env.envs.aec import RommeAECEnv

    return RommeAECEnv(rules, players, **options)


def sb3_env(num_envs: int = 1, **options: Any) -> "RommeVecEnv":
    """`num_envs` games as a Stable-Baselines3 `VecEnv`. It needs the extra `sb3`.

    The `options` are those of `Romme-v0`.
    """
    from romme_env.envs.sb3 import RommeVecEnv

    return RommeVecEnv(num_envs, **options)


def tianshou_env(num_envs: int = 1, *, seed: int | None = None, **options: Any) -> "TianshouEnv":
    """`num_envs` games as Tianshou's `Collector` takes them, dealt by `seed`.

    The `options` are those of `Romme-v1`.
    """
    from romme_env.envs.tianshou import TianshouEnv

    return TianshouEnv(num_envs, seed, **options)
