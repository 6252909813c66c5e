"""`romme play`: a person at a terminal, against any players."""
