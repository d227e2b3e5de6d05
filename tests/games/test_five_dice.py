"""`yahtzee` offers the boxes and gives the scores of a separate model, whose best mean is the known one."""

import random

import ruledsl
from tests.games import five_dice as sheet

FACES = ("one", "two", "three", "four", "five", "six")


def test_every_box_and_score_agrees_with_the_model():
    game, generator, jokers = ruledsl.load("yahtzee"), random.Random(1), set()
    for _ in range(15):
        match, filled, bonuses = ruledsl.Match(game), {}, 0
        while not match.ended:
            # Loaded dice, so that jokers are common.
            faces = generator.sample(range(1, 7), generator.choice([1, 1, 2, 5, 6]))
            dice = faces if len(faces) == 5 else generator.choices(faces, k=5)
            for die in dice:
                match.apply(FACES[die - 1])
            while match.name == "kept":
                match.apply(match.options[-1])
            boxes, joker = sheet.allowed(dice, filled), sheet.is_joker(dice, filled)
            assert [option.name for option in match.options] == [sheet.BOXES[box] for box in boxes]
            box = (
                sheet.FIVE_ALIKE if sheet.FIVE_ALIKE in boxes and len(faces) < 3 else generator.choice(boxes)
            )
            if joker:
                bonuses += filled[sheet.FIVE_ALIKE] > 0
                jokers.add("own" if box == dice[0] - 1 else "wasted" if box in sheet.UPPER else "lower")
            filled[box] = sheet.points(dice, joker)[box]
            match.apply(sheet.BOXES[box])
        earned = sum(filled[box] for box in sheet.UPPER) >= sheet.UPPER_GOAL
        assert match.payoffs == (
            sum(filled.values()) + sheet.UPPER_BONUS * earned + sheet.JOKER_BONUS * bonuses,
        )
    assert jokers == {"own", "wasted", "lower"}
