"""What a seat knows, and all that is made from that."""
