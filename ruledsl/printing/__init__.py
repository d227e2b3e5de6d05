"""A paper prototype of a game: its cards, boards, tokens and rulebook."""
