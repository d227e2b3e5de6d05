"""Small games, and what a printed PDF can be asked."""

import pypdfium2
from pypdfium2 import raw

from ruledsl.compiler.build import checked_game
from ruledsl.printing.rulebook import book
from ruledsl.printing.rulebook.vocabulary import Vocabulary

MM = 72 / 25.4

FAIR = """\
game "Fair" for 2 to 3 players
parameter prize is 3
parameter gentle is false
list good: flour, honey
die wind: 0, 1, 1, 2, gale, gale

deck wares:
    loaf: 7 copies, cost 1, text "Fresh."
    pie: 3 copies, cost 2
    cake: 1 copy, cost 5

track lane from 0 to 69, going forward or back:
    stall at 4, 9
    tent at 69
grid tray of 2 by 2 for each player

each space of tray has:
    filled: a mark
piece goat: 2 for each player, starting on 0
table has:
    stock: a pile of wares, starting full, seen by none
    eaten: a pile of wares, seen by all
    larder: a bundle of good, starting at 4 of each, seen by all
each player has:
    place: a space in lane, starting at 0
    hand: a pile of wares, seen by owner
    coins: a number from 0 to 99, starting at 2

define player is rich: player's coins is at least 2 * prize
define player's secret_plan: player's coins * 7

turn:
    let player choose:
        option walk, unless player is rich:
            roll 2d6 as pips
            move player forward by pips, not past tent
        option rest, if gentle:
            raise player's coins by 1
        option eat, if stock holds a card:
            deal 1 from stock to player's hand as drawn
            play drawn into eaten

rule feast when player plays a pie:
    raise player's coins by prize, not above 99

rule finish when player lands on tent:
    end game, won by the player with the highest coins, shared if tied

standing of player: player's secret_plan
"""


def deck_of(*lines, title="Cards"):
    cards = "".join(f"    {line}\n" for line in lines)
    return (
        f'game "{title}" for 1 player\ndeck pack:\n{cards}'
        "table has:\n    stock: a pile of pack, starting full, seen by all\nturn:\n    end game, drawn\n"
    )


def rulebook(game, part="rulebook"):
    outline, checked = checked_game(game.sources, game.settings)
    blocks = getattr(book.write(Vocabulary(outline, checked.world, game.program)), part)
    return "\n".join(getattr(block, "whole", block.text) for block in blocks)


class Pdf:
    def __init__(self, ran):
        assert ran.code == 0, ran.err
        self.json = ran.json
        with open(self.json["out"], "rb") as file:
            self.document = pypdfium2.PdfDocument(file.read())

    def pages(self, title):
        [section] = [each for each in self.json["sections"] if each["title"] == title]
        return [self.document[number - 1] for number in range(section["first"], section["last"] + 1)]

    def text(self, title):
        return " ".join(" ".join(page.get_textpage().get_text_range() for page in self.pages(title)).split())

    @property
    def counts(self):
        return {(each["kind"], each["name"]): each["count"] for each in self.json["components"]}


def objects(page, kind, depth=1):
    return list(page.get_objects([getattr(raw, f"FPDF_PAGEOBJ_{kind}")], max_depth=depth))


def bounds(thing):
    """Left, bottom, right and top, in millimetres."""
    return [each / MM for each in (getattr(thing, "get_bounds", None) or thing.get_pos)()]


def corners(page):
    """Where each card or token on a page has its bottom left, in millimetres."""
    matrices = (each.get_matrix() for each in objects(page, "FORM"))
    return [(round(each.e / MM, 1), round(each.f / MM, 1)) for each in matrices]
