"""Importing this registers the OpenSpiel game "romme". It needs the extra `open-spiel`."""

from typing import Any

import numpy as np
import pyspiel

from romme_env.core.errors import InputError
from romme_env.core.notation import action_name
from romme_env.core.observations import PLAIN
from romme_env.core.result import margins
from romme_env.core.rules import DEFAULT_PRESET, engine_values, load_rules
from romme_env.engine.actions import ACTIONS
from romme_env.engine.cards import MAX_CARDS, MAX_SEATS
from romme_env.engine.scoring import widest_gap
from romme_env.game.game import Game

# All chance is a function of one seed, whose bytes are the chance nodes before the first move.
SEED_BYTES, BYTE = 7, 256
LONGEST_TURN = 2 * MAX_CARDS + MAX_SEATS  # in actions, with a whole pile's two layings
_PARAMETERS = {"rules": DEFAULT_PRESET, "players": 0}  # 0 stands for the fewest

_TYPE = pyspiel.GameType(
    short_name="romme",
    long_name="German Romme",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_SEATS,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_PARAMETERS,
)


class RommeGame(pyspiel.Game):
    """One round. Its returns are the margins, in points."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        given: dict[str, Any] = _PARAMETERS | (params or {})
        rules, players = load_rules(given["rules"]), given["players"] or None
        gap = float(widest_gap(engine_values(rules)))
        info = pyspiel.GameInfo(
            num_distinct_actions=ACTIONS,
            max_chance_outcomes=BYTE,
            num_players=rules.seats(players),
            min_utility=-gap,
            max_utility=gap,
            utility_sum=0.0,
            max_game_length=rules.turn_limit * LONGEST_TURN,
        )
        super().__init__(_TYPE, info, given)
        self.rules, self.players, self._given = rules, players, given

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel's own pickling keeps only the C++ half of a game."""
        return type(self), (self._given,)

    def new_initial_state(self) -> "RommeState":
        return RommeState(self)

    def max_chance_nodes_in_history(self) -> int:
        return SEED_BYTES

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer":
        own = pyspiel.PrivateInfoType.SINGLE_PLAYER
        if params or (
            iig_obs_type and (iig_obs_type.private_info != own or not iig_obs_type.public_info)
        ):
            raise InputError("romme has only a player's own observation and information state")
        return _Observer(bool(iig_obs_type and iig_obs_type.perfect_recall))


class RommeState(pyspiel.State):
    """`round` is the `Game` behind it, once that is dealt. Our own players can be asked there."""

    def __init__(self, game: RommeGame, dealt: Game | None = None) -> None:
        super().__init__(game)
        self._table, self._seed = (game.rules, game.players), b""
        self._dealt = _Held(dealt)
        self._actions = [b""] * game.num_players()  # by seat; the events lack the order of marks

    @property
    def round(self) -> Game:
        if self._dealt.game is None:
            raise InputError("the cards are not yet dealt")
        return self._dealt.game

    def current_player(self) -> int:
        if self._dealt.game is None:
            return int(pyspiel.PlayerId.CHANCE)
        return int(pyspiel.PlayerId.TERMINAL) if self.round.is_over else self.round.to_move

    def is_terminal(self) -> bool:
        return self._dealt.game is not None and self.round.is_over

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(byte, 1 / BYTE) for byte in range(BYTE)]

    def returns(self) -> list[float]:
        if not self.is_terminal():
            return [0.0] * self.num_players()
        return margins(np.array(self.round.scores())).tolist()

    def resample_from_infostate(self, player: int, sampler: Any) -> "RommeState":
        """Its `history()` is empty, since no seed is known to deal it."""
        state = RommeState(self.get_game(), self.round.resample(player, int(sampler() * 2**53)))
        state._actions[player] = self._actions[player]
        return state

    def _legal_actions(self, player: int) -> list[int]:
        return self.round.legal_actions()

    def _apply_action(self, action: int) -> None:
        if self._dealt.game is not None:
            seat = self.round.to_move
            self.round.step(action)
            self._actions[seat] += bytes([action])
            return
        self._seed += bytes([action])
        if len(self._seed) == SEED_BYTES:
            self._dealt = _Held(Game(*self._table, int.from_bytes(self._seed)))

    def _action_to_string(self, player: int, action: int) -> str:
        return f"seed {action}" if player == pyspiel.PlayerId.CHANCE else action_name(action)

    def __str__(self) -> str:
        if self._dealt.game is None:
            return f"seed {self._seed.hex()}"
        return "\n\n".join(map(self.round.render, range(self.round.seats)))


class _Held:
    """OpenSpiel clones a state by a deep copy, which is far slower than the game's own."""

    def __init__(self, game: Game | None) -> None:
        self.game = game

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Held":
        return _Held(self.game and self.game.copy())


class _Observer:
    def __init__(self, recalls: bool) -> None:
        self._recalls = recalls
        self.tensor = None if recalls else np.zeros(PLAIN.size, np.float32)
        self.dict = {} if recalls else {"observation": self.tensor}

    def set_from(self, state: RommeState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = 0 if state.is_chance_node() else state.round.observation(player)

    def string_from(self, state: RommeState, player: int) -> str:
        if state.is_chance_node():
            return f"seat {player}"
        game = state.round
        lines = [
            f"seat {player}",
            game.render(player),
            str(game.action_mask(player).nonzero()[0].tolist()),
        ]
        if self._recalls:
            lines.append(f"own actions {list(state._actions[player])}")
            lines += [f"{seat} {kind} {card or ''}" for kind, seat, card in game.history(player)]
        return "\n".join(lines)


pyspiel.register_game(_TYPE, RommeGame)
