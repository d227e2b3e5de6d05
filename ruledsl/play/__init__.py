"""Matches, what each player sees of them, and their records."""
