"""One round or match, move by move, and its positions and records."""
