"""Each rule's own examples, read by the rules alone. Braces mark the phrase that an example is about."""

import re

import pytest

from spacy_lvef.clinical.explanation import explain
from spacy_lvef.model.bundle import Model
from spacy_lvef.rules.reader import Reader
from spacy_lvef.rules.rulebook import our_rules

RULES = [rule for rule in our_rules().rules if rule.stage != "studies"]  # test_study_rules.py has those
FINER_KINDS = {"BARE_FIGURE": "VALUE", "LEVEL_WORDS": "LEVEL"}


def read(example, book=None):
    """The verdict on the marked phrase, and the fields that the example expects of its measurement."""
    wanted = {"text": example} if isinstance(example, str) else dict(example)
    before, marked, after = re.split("[{}]", wanted.pop("text"))
    verdicts = explain(before + marked + after, Model(Reader(book=book)))
    return next((v for v in verdicts if (v.start, v.text) == (len(before), marked)), None), wanted


def has_effect(rule, example, book=None):
    """Whether the phrase is read as the rule and the example say. It is the outcome that counts."""
    verdict, wanted = read(example, book)
    if verdict is None:
        return False
    if wanted:
        return all(getattr(verdict.span, name, None) == value for name, value in wanted.items())
    status, grammar = getattr(verdict.span, "status", None), Reader().grammar
    if rule.stage == "phrases":
        return bool(grammar.mask(FINER_KINDS.get(rule.kind, rule.kind))[grammar.symbol(verdict.kind)])
    if rule.kind == "LEFT_CHAMBER":  # it leaves a mention as it is
        return verdict.span is not None
    if rule.kind:
        return verdict.kind == rule.kind
    if rule.stage == "links" or rule.label:
        is_value = rule.label in ("", "QUANT", "QUAL")
        return verdict.label in ("QUANT", "QUAL") if is_value else verdict.label == rule.label
    if rule.status or rule.timing or rule.rules_out:
        is_timed = not rule.timing or verdict.timing == rule.timing
        is_bound = not rule.binding or any(held.binding for held in verdict.rules)
        return status not in (None, rule.rules_out) and rule.status in ("", status) and is_timed and is_bound
    return rule.name in [held.name for held in verdict.rules]


def examples(field):
    return [
        pytest.param(rule, example, id=f"{rule.name}-{number}")
        for rule in RULES
        for number, example in enumerate(getattr(rule, field), 1)
    ]


@pytest.mark.parametrize(("rule", "example"), examples("matches"))
def test_a_rule_has_its_effect_where_it_matches(rule, example):
    assert has_effect(rule, example)


@pytest.mark.parametrize(("rule", "example"), examples("never"))
def test_a_rule_keeps_out_of_what_it_must_never_match(rule, example):
    assert has_effect(rule, example) == (not isinstance(example, str))


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_an_example_fails_when_its_rule_is_switched_off(rule):
    book = our_rules().without(rule.name)
    assert not all(has_effect(rule, example, book) for example in rule.matches)
