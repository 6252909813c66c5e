"""The players that users name: bots, runs, and their own classes."""
