"""The scripted baselines, compiled. `romme_env.players.Bot` names them and checks parameters."""
