import subprocess
import sys


def explain(*arguments, text=None):
    command = [sys.executable, "-m", "spacy_lvef.cli", "explain", *map(str, arguments)]
    return subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True).stdout


def test_every_number_gets_its_outcome_and_its_cause():
    far = "The knee is fine and the patient walks to the shops on most days of the week. " * 3
    printed = explain("-", text=f"Sats 97%. {far}EF rose by 10% to 45% (I50.22). RVEF 50%. No severe LVSD.")
    for line in (
        '"97%" at 5: passed over: far from any word for the EF',
        "passed over: a change, not a level\n  span: rule AMOUNT_OF_CHANGE.",
        "QUANT 45%, current",
        "span: the tagger's weights, with rule NEXT_NUMBER.",
        "passed over: part of a code",
        "passed over: it measures something else\n  span: rule OTHER_NUMBER.",
        "status: the weights, with rule DENIED.",
    ):
        assert line in printed


def test_a_site_s_rule_is_named(tmp_path):
    (tmp_path / "site.toml").write_text('status.historical.before = ["archived"]')
    printed = explain("Archived EF 30%", "--rules", tmp_path / "site.toml")
    assert "QUANT 30%, historical" in printed
    assert "status: rule site:status.historical." in printed


def test_with_no_argument_it_reads_standard_input(cli):
    assert "QUANT 30%, current" in cli("explain", b"LVEF 30%.").out
