"""What the agent reads: a token for each card that a decision is about, and a summary.

A token describes a card by what lies around it in rank and suit, never by its suit, so what is
learnt about one card holds for all. `table` names every input, and the other modules compute them.
"""
