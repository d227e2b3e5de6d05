"""The syntax tree: one class for each rule or alias of grammar.lark, named after it.

A node's fields are its rule's children, in order, with None for a missing [optional].
"""

from ruledsl.syntax.ast.abilities import *  # noqa: F403
from ruledsl.syntax.ast.base import *  # noqa: F403
from ruledsl.syntax.ast.expressions import *  # noqa: F403
from ruledsl.syntax.ast.occurrences import *  # noqa: F403
from ruledsl.syntax.ast.parts import *  # noqa: F403
from ruledsl.syntax.ast.paths import *  # noqa: F403
from ruledsl.syntax.ast.sheets import *  # noqa: F403
from ruledsl.syntax.ast.statements import *  # noqa: F403
from ruledsl.syntax.ast.tweaks import *  # noqa: F403
from ruledsl.syntax.ast.words import *  # noqa: F403
