"""One module for each command. They import the engine only when they run."""
