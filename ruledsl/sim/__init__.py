"""Many games at once: executors, tallies and statistics."""
