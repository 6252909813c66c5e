"""Proves which marks belong to a legal turn, and finds the table for them. See `turns`."""
