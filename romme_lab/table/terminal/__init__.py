"""The person's seat in a terminal."""
