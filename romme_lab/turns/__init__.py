"""A person's turn, typed or clicked, and laid step by step."""
