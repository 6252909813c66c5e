"""`romme play`: a person against any players, in a terminal or a browser."""
