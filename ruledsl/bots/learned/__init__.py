"""A policy and a value for any game, learned by self-play. docs/internals/learning.md has the method.

`course.train` makes a `policy.Policy`, and an `actors.Actor` runs one. `things` and `tables` describe a
game's state, `goals` and `rewards` say what is sought, and `training` improves the `weights`. The code in
`native` is compiled once for all games:

    entry        its one entry point
    episodes     whole games, and the returns of the decisions in them
    features     what the network is told of a position and of each option
    blinding     the copy of a state without its secrets, which is all that `features` reads
    network      the forward pass, its gradient, and the optimiser
    rows         the vectors that all weights are kept in
"""
