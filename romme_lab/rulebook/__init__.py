"""Rulesets in words: their sources, plain sentences, and the choices marked †."""
