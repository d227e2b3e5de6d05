"""What one table allows. docs/playtests.md states each of these."""

REQUEST_BYTES = 16_000
NAME_LETTERS = 30
TEXT_LETTERS = 1_000
"""Of a note, or of the comment in a rating."""
NOTES = 200
"""For each link, in one game."""
UNDOS = 200
"""In one game."""
GAMES = 100

REQUESTS_A_SECOND = 50
"""For each link. That of the onlookers has ten times as many."""
BURST_SECONDS = 4
PAGES_OF_A_SEAT = 8
PAGES_OF_ONLOOKERS = 50
CONNECTIONS = 200
CONNECTIONS_OF_AN_ADDRESS = 40
"""This machine's own are not counted, since a proxy's all come from it."""
HOLD_SECONDS = 20.0
"""How long a page's request for news is held. Proxies commonly wait 30 seconds or more."""
REQUEST_SECONDS = 35.0
"""A connection that finishes no request in this time is closed."""

TABLES_OF_A_SANDBOX = 24
