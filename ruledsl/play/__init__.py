"""Loading games, playing them, and keeping records."""
