import pytest

from ruledsl import RuledslError, limits
from ruledsl.project import bundled_games
from ruledsl.project.loading import find
from tests.play.samples import write

GAME = 'game "G" for 2 players\n'


def variant(base):
    return f'variant "V" of {base}\n'


def with_sheet(name):
    return f'{GAME}deck pack from "{name}"\n'


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The current folder, with a shelf of its own beside it."""
    bundled = {
        "race.rules": GAME,
        "race/fast.rules": variant("race"),
        "race/faster.rules": variant("fast"),
        "race/twin.rules": variant("race"),
        "duel.rules": GAME,
        "duel/twin.rules": variant("duel"),
    }
    write(tmp_path / "installed", bundled)
    monkeypatch.setattr(bundled_games, "folder", lambda: tmp_path / "installed")
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")
    return tmp_path / "home"


def bases(found, name=None):
    assert not found.diagnostics
    return list(found.sources.links[name or found.sources.stack[-1]].values())


def test_bundled_files_have_short_names():
    sources = find("race", ["faster"]).sources
    assert sources.stack == ("games/race.rules", "games/race/faster.rules")
    assert set(sources.texts) == {*sources.stack, "games/race/fast.rules"}


@pytest.mark.parametrize("name", ["race/fast", "fast", "race/FAST"])
def test_a_bundled_variant_can_be_the_game(name):
    assert find(name).sources.stack == ("games/race/fast.rules",)


def test_a_file_here_comes_before_a_bundled_game(home):
    write(home, {"race.rules": GAME})
    assert find("race").sources.stack == ("race.rules",)


@pytest.mark.parametrize(
    ("path", "base", "others", "expected"),
    [
        ("a/v.rules", "g", ["a/g.rules", "g.rules"], "a/g.rules"),
        ("g/v.rules", "g", ["g.rules"], "g.rules"),
        ("a/v.rules", '"../b/g.rules"', ["b/g.rules"], "b/g.rules"),
        ("a/v.rules", '"..\\b\\g"', ["b/g.rules"], "b/g.rules"),
        ("v.rules", "Big", ["big.rules"], "big.rules"),
        ("v.rules", "race", [], "games/race.rules"),
        ("v.rules", "faster", [], "games/race/faster.rules"),
        ("v.rules", '"duel/twin"', [], "games/duel/twin.rules"),
        ("race.rules", "race", [], "games/race.rules"),
    ],
)
def test_where_a_base_is_found(home, path, base, others, expected):
    write(home, {path: variant(base), **dict.fromkeys(others, GAME)})
    assert bases(find(path)) == [expected]


def test_a_base_in_the_folder_named_after_the_game(home):
    write(home, {"g.rules": GAME, "g/a.rules": variant("g"), "v.rules": variant("a")})
    assert bases(find("v.rules")) == ["g/a.rules"]


def test_a_name_that_two_games_have_needs_the_game(home):
    write(home, {"v.rules": variant("twin"), "w.rules": variant("duel, twin")})
    [mistake] = find("v.rules").diagnostics
    assert '"duel/twin" or "race/twin"' in mistake.hint
    assert bases(find("duel", ["v.rules"])) == ["games/duel/twin.rules"]
    assert bases(find("w.rules")) == ["games/duel.rules", "games/duel/twin.rules"]


def test_variants_of_a_bundled_game_apply_to_a_copy_of_it(home):
    write(home, {"copy/race.rules": GAME})
    found = find("copy/race.rules", ["fast"])
    assert bases(found) == ["copy/race.rules"]
    assert "games/race.rules" not in found.sources.texts


def test_a_file_by_two_routes_is_one_file(home):
    write(home, {"g.rules": GAME, "g/a.rules": variant('"../alias.rules"')})
    (home / "alias.rules").symlink_to("g.rules")
    sources = find("g.rules", ["a", "g/../g/a.rules", home / "g/a.rules"]).sources
    assert sources.stack == tuple(sources.texts) == ("g.rules", "g/a.rules")


def test_two_files_never_share_a_name(home):
    write(home, {"games/race.rules": variant("race")})
    assert bases(find("games/race.rules")) == ["bundled/games/race.rules"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (variant("racr"), "Did you mean 'race'?"),
        (variant("nowhere"), "in this folder, ../ or the bundled games"),
        (variant("v"), "cannot build on itself"),
        (variant('"notes.txt"'), "builds on a .rules file"),
        (variant('"secret"'), "there is no game or variant"),
        (with_sheet("card.csv"), "Did you mean 'cards.csv'?"),
        (with_sheet("cards.numbers"), "Save it as .xlsx, .ods or CSV"),
        (with_sheet("renamed.csv"), "Excel"),
        (with_sheet("secret"), "must end in .csv"),
        (with_sheet("../outside.csv"), "outside the folder"),
        (with_sheet("link.csv"), "outside the folder"),
        (with_sheet("a\x01.csv"), "there is no file"),
    ],
)
def test_a_reference_that_leads_nowhere_is_a_diagnostic(home, text, expected):
    others = dict.fromkeys(["cards.csv", "notes.txt", "secret", "../outside.csv"], "private")
    write(home, {"v.rules": text, "renamed.csv": b"PK\x03\x04", **others})
    (home / "link.csv").symlink_to("../outside.csv")
    found = find("v.rules")
    [mistake] = found.diagnostics
    assert mistake.span.file == "v.rules"
    assert expected in str(mistake)
    assert list(found.sources.texts) == ["v.rules"]


def test_a_spreadsheet_is_found_and_decoded(home):
    write(
        home, {"a/g.rules": with_sheet("Data\\Cards.CSV"), "a/Data/cards.csv": "name\népée".encode("cp1252")}
    )
    found = find("a/g.rules")
    assert bases(found) == ["a/Data/cards.csv"]
    assert found.sources.texts["a/Data/cards.csv"] == "name\népée"


@pytest.mark.parametrize(
    ("game", "variants", "expected"),
    [
        ("rase", [], "Did you mean 'race'"),
        ("race", ["fats"], "Did you mean 'fast'"),
        ("race", ["zzz"], "The variants of race are fast, faster and twin"),
        ("folder", [], "is a folder"),
        ("race.rules", [], "no game called .race.rules. in this folder"),
        ("saved.rules", [], "take .txt off"),
        ("", [], "no game called"),
        ("a\0b", [], "cannot be the name"),
        ("x" * 5000, [], "no game called"),
    ],
    ids=lambda value: str(value)[:20].replace("\0", ""),
)
def test_what_cannot_be_found_is_an_error(home, game, variants, expected):
    write(home, {"folder/a.rules": GAME, "saved.rules.txt": GAME})
    with pytest.raises(RuledslError, match=expected):
        find(game, variants)


def test_cycles_and_long_chains_end(home):
    write(home, {"a.rules": variant("b"), "b.rules": variant("a")})
    assert bases(find("a"), "b.rules") == ["a.rules"]
    write(home, {f"v{n}.rules": variant(f"v{n + 1}") for n in range(limits.SOURCE_FILES + 5)})
    [mistake] = find("v0").diagnostics
    assert f"at most {limits.SOURCE_FILES} files" in mistake.message


def test_nothing_outside_a_root_is_read_but_bundled_games(home):
    inside = {"in/v.rules": variant("g"), "in/ok.rules": variant("race"), "in/notes.md": GAME}
    write(home, {"g.rules": GAME, **inside})
    (home / "in/link.rules").symlink_to("../g.rules")
    assert bases(find("ok", root="in"), "ok.rules") == ["games/race.rules"]
    assert find("games/race.rules", root="in").sources.stack == ("games/race.rules",)
    [mistake] = find("v.rules", root="in").diagnostics
    assert "../" not in mistake.message
    for name in ("../g.rules", "link.rules", str(home / "g.rules"), "notes.md"):
        with pytest.raises(RuledslError, match="no game called"):
            find(name, root="in")


def test_an_overlay_stands_in_for_files(home):
    write(home, {"g.rules": "saved"})
    overlay = {"g.rules": GAME, "g/new.rules": variant("g"), "games/race.rules": GAME + "# edited"}
    found = find("g", ["new"], root=home, overlay=overlay)
    assert found.sources.texts == {"g.rules": GAME, "g/new.rules": variant("g")}
    assert find("race", root=home, overlay=overlay).sources.texts == {"games/race.rules": GAME + "# edited"}


def test_a_missing_base_is_among_the_paths_to_watch(home):
    write(home, {"v.rules": variant("later")})
    assert {home / "v.rules", home / "later.rules"} <= find("v.rules").tried
