"""Tree search for any game. Nothing here imports numba or llvmlite until a search is run.

`knowledge` wipes from a state what a seat cannot see, and `searcher` hands the rest to the native loop.
That loop is `root`, `trial`, `nodes`, `proofs`, `habits` and `dealing`. `building` compiles it once for all
games.
"""
