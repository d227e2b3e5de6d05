"""The bundled games and variants, and the whole games among the docs' examples."""

from ruledsl.compiler.sources import Sources, references
from ruledsl.project.loading import find
from tests.docs.pages import FENCE, PAGES, ROOT, page_id

FILES = {path.relative_to(ROOT / "games").as_posix(): path for path in sorted(ROOT.glob("games/**/*.rules"))}
GAMES = [name for name in FILES if "/" not in name]


def bundled(name):
    return find(str(FILES[name]), ()).sources


def _examples():
    for page in PAGES:
        for number, (language, flags, text) in enumerate(FENCE.findall(page.read_text("utf-8"))):
            if language == "rules" and "faulty" not in flags and not references("example", text):
                yield f"{page_id(page)}:{number}", Sources({"example": text}, ("example",))


EXAMPLES = dict(_examples())


def sources_of(name):
    return EXAMPLES.get(name) or bundled(name)
