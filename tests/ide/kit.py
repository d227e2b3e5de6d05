"""A small game with a variant and a spreadsheet. In a test's text, `‸` marks the cursor."""

from ruledsl.ide.project import Project

GAME = """\
game "Fair" for 2 players

# How many coins win.
parameter goal is 6, from 3 to 9

list ware: fig, plum
deck stalls from "stalls.csv"

table has:
    stock: a pile of stalls, starting full, seen by all

each player has:
    größe: a number from 0 to 30
    hand: a pile of stalls, seen by owner
    basket: a bundle of ware, seen by all
    tired: a mark

define player is rich: player's größe is at least goal
define bargain: a card in stock whose cost is below 2

turn:
    let player choose:
        option work:
            roll 1d3 as wage
            do work with wage as amount
        option shop, if stock holds at least 2 bargains:
            let player choose a bargain as bought
            put bought into player's hand
    say "🎲 {player} has {player's größe}"  # größe is the score
    if player is rich:
        end game, won by player

action work with a number as amount:
    raise player's größe by amount, not above 30

rule rest when work ends:
    mark player as tired

strategy toiler:
    prefer work

look fig: colour "green"

scenario a_wage for 2 players:
    set goal to 4
    when player 1 chooses work
    when 1d3 rolls 2
    expect player 1's größe is 2 and player 1's basket's size is 0
"""
VARIANT = """\
variant "Lean" of fair

set goal to 5

replace action work with a number as amount:
    raise player's größe by 1 + amount - 1, not above 30

remove rule rest
"""
SHEET = """\
Name,Cost,Fig,Text
Tin Whistle,1,2,Loud *and* <b>cheap</b>
Crêpe Stand,1,0,Thin
Gold Booth,3,1,Dear
"""
FILES = {"fair.rules": GAME, "fair/lean.rules": VARIANT, "stalls.csv": SHEET}


def typed(folder, old, new, name="fair.rules"):
    """The project with some words typed over others and not saved, the file's path, and the cursor."""
    assert old in FILES[name]
    text = FILES[name].replace(old, new, 1)
    return Project({folder / name: text.replace("‸", "")}), folder / name, text.find("‸")


def at(folder, old, new=None, name="fair.rules"):
    """What each service takes."""
    project, path, offset = typed(folder, old.replace("‸", ""), new or old, name)
    return *project.study(path), offset
