"""Arithmetic on one hand: its patterns, its distance from going out, and what fits the table."""
