"""Who decides: the `Player` protocol, the scripted bots and habits."""
