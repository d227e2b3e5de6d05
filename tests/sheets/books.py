"""Writes workbooks, and a game that reads a spreadsheet."""

import ruledsl

GAME = """game "Shop" for 1 player
deck pack from {source}
table has:
    shop: a pile of pack, starting full, seen by all
turn:
    say "{{the count of every card in shop}} for {{the total cost of every card in shop}}"
    let player choose a card in shop as bought
    {more}
    end game, drawn
"""


def shop(folder, source='"cards.csv"', more=""):
    (folder / "shop.rules").write_text(GAME.format(source=source, more=more))
    return folder / "shop.rules"


def told(game):
    return [event.text for event in ruledsl.run(game, seed=1).events() if event.kind == "say"]


def write_xlsx(path, sheets, merge=None):
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    book.save(path)


def write_ods(path, sheets, merge=None):
    from odfdo import Cell, Document, Row, Table

    document = Document("spreadsheet")
    document.body.clear()
    for title, rows in sheets.items():
        table = Table(title)
        for y, row in enumerate(rows):
            for x, value in enumerate(row):
                is_formula = str(value).startswith("=")
                table.set_cell((x, y), Cell(formula=f"of:{value}") if is_formula else Cell(value))
        if merge:
            table.set_span(merge)
        end = Row(repeated=1_000_000)
        end.append(Cell(repeated=16_000))
        table.append(end)
        document.body.append(table)
    document.save(path)


WRITERS = {"xlsx": write_xlsx, "ods": write_ods}
