"""Many games at once: batches, tallies and statistics."""
