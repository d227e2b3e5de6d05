"""What is claimed of a game: by its rule files, and of every game."""

from __future__ import annotations

from typing import Literal

from attrs import frozen

from ruledsl.compiler.variants.merge import Rules
from ruledsl.diagnostics import Span
from ruledsl.machine.interpreter import Failure
from ruledsl.syntax import ast

SETTINGS = "every_setting_compiles"
SECRETS = "secrets_stay_secret"
_BY_FAULT = {
    "range": "values_stay_in_range",
    "arithmetic": "values_stay_in_range",
    "no_option": "decisions_have_options",
    "endless": "chains_end",
    "rule": "rules_can_be_followed",
}


@frozen
class Property:
    name: str
    kind: Literal["invariant", "possibility", "built-in"]
    span: Span

    @property
    def is_of_secrets(self) -> bool:
        return (self.kind, self.name) == ("built-in", SECRETS)


def properties(rules: Rules) -> list[Property]:
    stated = [
        Property(
            part.name.text, "possibility" if isinstance(part, ast.Possibility) else "invariant", part.span
        )
        for part in rules.parts
        if isinstance(part, ast.Always | ast.Invariant | ast.Possibility)
    ]
    built_in = dict.fromkeys([*_BY_FAULT.values(), SETTINGS, *[SECRETS] * _may_have_secrets(rules)])
    return stated + [Property(name, "built-in", rules.header) for name in built_in]


def _may_have_secrets(rules: Rules) -> bool:
    return any(
        isinstance(node, ast.Secretly | ast.SecretlyFor)
        or (isinstance(node, ast.Seen) and node.by.text != "all")
        for part in rules.parts
        for node in part.walk()
    )


def blamed(rules: Rules, failure: Failure) -> Property:
    """The property that a failure in play breaks."""
    if failure.kind == "invariant":
        return Property(failure.name, "invariant", failure.site.span)
    return Property(_BY_FAULT[failure.kind], "built-in", rules.header)
