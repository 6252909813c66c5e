"""`romme replay`: a record as one HTML page."""
