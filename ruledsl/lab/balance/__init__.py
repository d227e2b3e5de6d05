"""Which cards, options, roles and starting positions are too strong, or never worth taking.

`items` lists them. The `referee` watches one seat of each game, and can deny it an item or give it one.
`refereeing` plays such games, `effects` spends them where they tell most, and `verdicts` reads the result.
"""
