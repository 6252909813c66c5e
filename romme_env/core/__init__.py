"""Checked Python around the engine: errors, files, notation, rules, views and results."""
