"""The little grammar that the sentences need."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import frozen


@frozen
class Phrase:
    """Something that a sentence speaks of."""

    text: str
    noun: str = ""
    """What kind of thing it is, where that is known."""
    plural: bool = False
    """Whether its verbs go as with "they"."""
    chosen: str = ""
    """If it is the result of a choice, what was to be chosen: `card`, `victim`."""
    in_full: str = ""
    """For a pronoun, what stands for it where it is not the subject."""

    def __str__(self) -> str:
        return self.text

    @property
    def object(self) -> str:
        return self.in_full or self.text

    def verb(self, plain: str) -> str:
        """`holds` or `hold`, for `hold`."""
        if plain == "be":
            return "are" if self.plural else "is"
        return plain if self.plural else {"have": "has", "do": "does"}.get(plain) or plural(plain)

    def does(self, verb: str, rest: str) -> str:
        """An instruction: `choose a card` to the reader, and `the rival chooses a card` of anyone else."""
        own = f" in {self.owning('')}"
        if self != YOU and self.noun == "player" and "player" not in rest.replace(own, ""):
            rest = rest.replace(own, " in their ")
        return f"{verb} {rest}" if self == YOU else f"{self} {self.verb(verb)} {rest}"

    def owning(self, thing: str) -> str:
        if self.text in _POSSESSIVES:
            return f"{_POSSESSIVES[self.text]} {thing}"
        words = self.text.split()
        if (
            len(words) > 3
            or "'s " in self.text
            or words[0] in _POSSESSIVES.values()
            or not self.text[-1].isalnum()
        ):
            return f"the {thing} of {self}"
        return f"{self}'{'' if self.text.endswith('s') else 's'} {thing}"


YOU = Phrase("you", "player", plural=True)
Scope = Mapping[str, Phrase]
"""What the names that lines have given are called."""

_POSSESSIVES = {"you": "your", "they": "their", "it": "its"}


def is_plural(noun: str) -> bool:
    return noun.endswith("s") and not noun.endswith(("ss", "us", "is"))


def plural(noun: str) -> str:
    """Words in other scripts stay as they are."""
    if is_plural(noun) or not (noun[-1:].isascii() and noun[-1:].isalpha()):
        return noun
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def so_many(count: int | str, noun: str) -> str:
    return f"{count} {noun if str(count) == '1' else plural(noun)}"


def a(noun: str) -> str:
    word = noun.lower()
    vowel = word.startswith((*"aeiou", "heir", "hour", "hono")) and not word.startswith(("uni", "use", "one"))
    return f"{'an' if vowel else 'a'} {noun}"


def capital(text: str) -> str:
    first = 1 + text.startswith("“")
    return text[:first].upper() + text[first:]


def sentence(clause: str) -> str:
    return capital(clause) + ("" if clause.rstrip("”").endswith((".", ":", "?", "!")) else ".")
