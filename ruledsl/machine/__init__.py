"""The compiled form of a game, and the reference interpreter that runs it. No I/O."""
