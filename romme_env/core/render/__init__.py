"""A seat's view as text or as a picture."""
