"""Information-set Monte Carlo tree search, for any game. numba is imported only to compile it.

In Python, `information_state` removes from a state what a seat cannot see, `calibration` measures the game,
and `searcher` fills in the `records` that the native loop reads. `building` compiles that loop once for all
games. From the top down it is:

    root             shares the budget among the options of the root
    simulation       one simulation: `determinization`, `descent`, evaluation, backpropagation
    nodes, proofs    the tree's statistics, and the endings that can be forced
    payoffs          what an ending is worth to each seat

Two parts hold all that the search assumes about good play. With a learned policy, `guidance` replaces both:

    the evaluator    `rollout.evaluate` turns the position where a descent stopped into an `Outcome`
    the prior        `move_history` says which options to try last, and picks options beyond the tree
"""
