"""Every limit on a rule file and on play, with its reason."""

# --- Reading a file ---------------------------------------------------------------------------------

FILE_BYTES = 2_000_000
"""Room for the most kinds of card, each with a rule of its own. Anything larger is not a rule file."""

LINE_CHARACTERS = 5_000
"""One line with its continuations. Keeps the time to parse a line short."""

BLOCK_DEPTH = 20
"""Indented blocks within blocks."""

EXPRESSION_DEPTH = 40
"""Brackets and operators within one line. The compiler recurses over them."""

VARIANT_DEPTH = 20
"""Variants that build on variants."""

SOURCE_FILES = 100
"""Rule files and spreadsheets in one game."""

WORKBOOK_BYTES = 50_000_000
"""An .xlsx or .ods file, which may hold the cards' pictures."""

WORKBOOK_MARKUP = 30_000_000
"""Bytes of a workbook's cells and styles, unpacked. All its sheets are parsed, to read any one."""

SHEET_CELLS = 500_000
"""The rows of a workbook's sheet times its columns, as far as the last that is used."""

ROWS_ABOVE_HEADER = 200
"""Titles and notes at the top of a spreadsheet."""

DIAGNOSTICS = 100
"""Mistakes reported at once. Past this, more are no help."""

# --- The size of a game -----------------------------------------------------------------------------

BIGGEST_NUMBER = 1_000_000_000
"""Numbers lie within this either side of 0. The rest of a 32-bit integer names things and `none`."""

PLAYERS = 12
"""Sets of seats are bit masks, and what each seat knows is kept for each seat."""

SPACES = 5_000
"""Spaces on the board. Conditions walk over all of them."""

DISTANCE_SPACES = 1_000
"""Spaces on a grid or network whose distances are asked for: the table has one entry for each pair."""

THINGS = 5_000
"""Pieces of one kind, entries in a list, kinds of card in a deck, and faces on a die."""

TILES = 500
"""On a map that grows."""

SIDE_PATCHES = 7
"""Along one side of a tile."""

CARDS = 20_000
"""Cards in one deck, with all their copies."""

KINDS_OF_GOOD = 20
"""Entries of a list that bundles are made of. A bundle's value is written out for each."""

DICE = 100
"""Dice in one throw such as 3d6."""

SET_MEMBERS = 12
"""Things to choose a set from. Each subset is one option."""

CHOSEN = 60
"""Things that are picked one at a time in one choice. Each has a slot of the state."""

MOVE_STEPS = 8
"""Steps under one `choose together`. Each looks ahead through all those after it."""

OPTIONS = 10_000
"""Options in one decision, and outcomes of one draw. Engines keep a buffer of this size."""

STATE_SLOTS = 500_000
"""Integers in a state. Search copies a state for every simulation."""

INSTRUCTIONS = 500_000
"""In a compiled game. A rule takes about ten."""

COMPILER_STEPS = 500_000
"""Words and operators that one pass visits. A part counts again for each set of types it is used with."""

NESTING = 90
"""Blocks, defines and brackets within one another, all counted together. The compiler recurses over them."""

# --- Printing ---------------------------------------------------------------------------------------

PRINTED_PAGES = 500
"""In one prototype."""

PICTURE_BYTES = 20_000_000
PICTURE_PIXELS = 40_000_000
"""Of a card's picture, which is unpacked whole before it is made smaller."""

FONT_BYTES = 200_000_000
"""A collection of colour emoji comes near this."""

# --- Play -------------------------------------------------------------------------------------------

WORK = 50_000_000
"""Steps of work between two pauses, or in listing the options of one. Loops are charged for each pass."""

LOOP_WORK = 500
"""The least that once round a loop is charged, so at most 100,000 times between two pauses."""

TRAIL_WORK = 20
"""What the search for a longest trail pays for each link that it tries: 2,500,000 between two pauses."""

STACK_SLOTS = 10_000
"""Locals of the routines that wait on one another, where rules can set one another off in a circle."""

ABILITY_DEPTH = 30
"""Abilities that wait on one another, where they can set one another off in a circle."""
GOODS = 999
"""Of one good in one bundle. A view lists each, as it does cards."""

CHAIN_LINKS = 100
"""Moves that one move may set off, one after another."""

PAUSES_PER_TURN = 10_000
"""Decisions and draws in one turn. Past this the turn is taken to be endless."""

DEFAULT_MAX_TURNS = 10_000
"""Where a game is cut off as unfinished, unless the user says otherwise."""
