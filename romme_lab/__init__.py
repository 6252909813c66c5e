"""Measuring and showing: tournaments, statistics and the `romme` command."""
