"""Who outscores whom."""
