"""Clocks, processes and tables for all parts."""
