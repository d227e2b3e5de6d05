"""Tree search for any game. Nothing here imports numba or llvmlite until a search is run.

`information_state` wipes from a state what a seat cannot see, and `searcher` hands the rest to the native
loop. That loop is `root`, `simulation`, `nodes`, `proofs`, `move_history` and `determinization`. `building`
compiles it once for all games.
"""
