"""The first pass: a game and its variants become one list of parts."""
