"""Players by name, and users' own. Only an agent imports torch."""
