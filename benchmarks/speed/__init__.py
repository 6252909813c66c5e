"""Decisions a second, and memory."""
