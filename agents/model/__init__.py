"""The network, the agent that plays by it, and its checkpoints."""
