"""The pytest plugin, in a designer's own folder."""

import subprocess
import sys
from xml.etree import ElementTree

from ruledsl.testing.collecting import _once
from tests.testing.samples import ROPE_ON_A_LEDGE, variant

QUICK = ["--ruledsl-examples=10", "--ruledsl-seed=1"]


def pytest(*arguments):
    """Gives the output, and each test's outcome."""
    lean = ["--disable-plugin-autoload", "-p", "ruledsl.testing.plugin", "-p", "no:cacheprovider"]
    command = [sys.executable, "-m", "pytest", *lean, "--junitxml=out.xml", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    if done.returncode == 4:
        return done.stderr, {}
    return done.stdout, {
        (case.get("classname").removesuffix(".rules"), case.get("name")): case[0].tag
        if len(case)
        else "passed"
        for case in ElementTree.parse("out.xml").iter("testcase")
    }


def test_each_property_and_scenario_is_a_test(folder):
    (folder / "march.rules").write_text('game "Broken" for 1 player\nturn\n')
    (folder / "99-usb.rules").write_text('# game controllers\n# game "pads"\nSUBSYSTEM=="usb", MODE="0660"\n')
    (folder / "snort.rules").write_text('alert tcp any any -> any 80 (msg:"game";)\n' * 100_000)
    (folder / "binary.rules").write_bytes(bytes(range(256)) * 9)
    variant(ROPE_ON_A_LEDGE + "replace option climb:\n    raise player's rung by 4, not above depth\n")
    said, outcomes = pytest(*QUICK, "-rs")
    assert {name: outcome for (file, name), outcome in outcomes.items() if file == "well"} == dict.fromkeys(
        [
            "scenario[a_slip]",
            "invariant[ropes_never_return]",
            "possibility[out_of_rope]",
            "built_in[values_stay_in_range]",
            "built_in[decisions_have_options]",
            "built_in[chains_end]",
            "built_in[rules_can_be_followed]",
            "built_in[every_setting_compiles]",
        ],
        "passed",
    )
    assert {test: outcome for test, outcome in outcomes.items() if outcome != "passed"} == {
        ("march", "built_in[every_setting_compiles]"): "failure",
        ("variant", "invariant[ropes_never_return]"): "failure",
        ("variant", "scenario[a_slip]"): "skipped",
    }
    assert "in turn 3 (2 players), with seed 1\n  1. Player 1's turn." in said
    assert "march.rules:2:" in said and "Traceback" not in said
    assert "1 not applying" in said and "SKIPPED" not in said


def test_patterns_choose_the_files_but_one_that_is_named_is_always_tested(folder):
    (folder / "pytest.ini").write_text("[pytest]\nruledsl_files = elsewhere/*.rules\n")
    (folder / "elsewhere").mkdir()
    (folder / "near").mkdir()
    for name in ("elsewhere/matched", "near/passed_over"):
        variant("", name=name)
    said, outcomes = pytest("elsewhere", "near", "well.rules", "-m", "ruledsl", "-k", "scenario")
    assert [file for file, _ in outcomes] == ["elsewhere.matched", "well"], said


def test_workers_share_one_search(folder):
    first = {"invariant[a]": ["failed", "A story."]}
    assert _once(folder / "shared.json", lambda: first) == first
    assert _once(folder / "shared.json", dict) == first


def test_a_bad_option_is_refused():
    assert "ruledsl_examples is a whole number from 1 up" in pytest("--ruledsl-examples=many")[0]
