"""Games with several boards, personal boards, corners and links."""

MOSAIC = """
game "Mosaic" for 2 to 3 players
track score from 0 to 30, going forward or back
loop market from 1 to 4, going clockwise:
    fair at 3
grid wall of 3 by 2 for each player:
    course of 3 going across
    heart at b1
    worth is 2 at a1 to a2
piece marker: 1 for each player, starting on 0
piece buyer: 1, starting on market 1
piece mason: 1 for each player, starting on heart
each space of wall has:
    tiled: a mark
each space of market has:
    coins: a number from 0 to 99
define space is free: space is not tiled
turn:
    let player choose a space of player's wall that is free as square
    mark square as tiled
    move buyer by 1
    for each mason of player:
        put mason on square
    for each marker of player:
        move marker forward by 1 + (the count of every neighbour of square that is tiled), not past 30
    if a course of player's wall is full:
        end game, won by player
define course is full: every space in course is tiled
rule toll when buyer lands on a fair:
    raise space's coins by 1
invariant masons_stay_home: every mason is home
define mason is home: mason's place's owner is mason's owner
"""

SHORE = """
game "Shore" for 2 players
hexgrid isle of radius 1, with corners and edges:
    quay at a1's northwest_edge, b3's southeast_edge
    cape at a1's north_corner
    fee is 3 at a1's northwest_edge
each space has:
    crop: a number from 0 to 9, starting at 4
each corner has:
    settler: a player, or none
each edge has:
    builder: a player, or none
piece scout: 1, starting on cape
define corner is open: corner's settler is none and every neighbour of corner is bare
define corner is bare: corner's settler is none
turn:
    let player choose a corner that is open as site
    set site's settler to player
    let player choose an edge of site whose builder is none as way
    set way's builder to player
    move scout by 1
    if no corner is open:
        end game, drawn
invariant roads_touch_homes after each turn:
    for each edge whose builder is not none:
        expect the count of every end of edge whose settler is edge's builder is 1
"""

RAILS = """
game "Rails" for 2 players
network map:
    spaces ash, birch, cedar, dale
    route between ash and birch: length 2, colour red
    route between ash and birch: length 2, colour blue
    route between birch and cedar and dale: length 1
    route between "routes.csv"
    position ash at 0 by 0, birch at 2 by 0, cedar at 2 by 2, dale at 0 by 2
each route has:
    owner: a player, or none
    mined: a mark, seen by none
each player has:
    points: a number from 0 to 99
turn:
    let player choose a route whose owner is none as claimed
    set claimed's owner to player
    mark claimed as mined
    raise player's points by claimed's length
    raise player's points by (the count of every neighbour of claimed whose owner is player)
    if no route's owner is none:
        end game, won by the player with the highest points, shared if tied
"""
ROUTES = "from,to,length,colour\nash,cedar,4,green\n"
