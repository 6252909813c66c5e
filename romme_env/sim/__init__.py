"""Many games at once: batches, duplicate deals and playouts."""
