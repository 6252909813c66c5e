"""Self-play by PPO, from a config to a run's folder."""
