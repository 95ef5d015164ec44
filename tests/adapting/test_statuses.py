import random
from dataclasses import replace

import pytest

from spacy_lvef.adapting.adaptation import adapt, count_errors
from spacy_lvef.adapting.contest import PRIOR, UNCHANGED
from spacy_lvef.adapting.statuses import StatusLearner
from spacy_lvef.labelled.formats.marks import from_marks
from spacy_lvef.labelled.metrics import predict
from spacy_lvef.model.bundle import Model
from spacy_lvef.rules.site import SiteRules

CARRIED_OVER = "Registry feed\n{E|LVEF}: {Nh|#%}"
AGAINST_A_RULE = "We expect a letter about his {E|LVEF} of {N|#%}."
SENTENCES = ["Seen in clinic.", "Breathless on stairs.", "BP 120/70.", "Echo today shows {E|EF} {N|#%}."]


def notes_with(template, n, names=None):
    chance = random.Random(0)
    texts = (f"{chance.choice(SENTENCES)}\n\n{template}\n\n{chance.choice(SENTENCES)}" for _ in range(n))
    filled = ("".join(str(chance.randrange(15, 66)) if c == "#" else c for c in text) for text in texts)
    return [
        from_marks(text.replace("NAME", names[i]) if names else text, f"n{i}", {"patient_id": i})
        for i, text in enumerate(filled)
    ]


def errors(model, notes):
    return count_errors(notes, predict(model, notes))


def test_a_template_s_status_is_learnt_and_the_rest_is_kept():
    notes = notes_with(CARRIED_OVER, 100)
    adapted, unseen = adapt(notes[:60]), notes[60:]
    saved = Model.from_bytes(adapted.model.to_bytes())
    assert errors(Model.load(), unseen) >= 40
    assert errors(saved, unseen) == 0
    assert errors(saved, [from_marks("{E|LVEF}: {N|35%}"), from_marks("Goal {E|EF} {Ny|>50%}.")]) == 0
    assert all(adapted.knew[name].f1 - adapted.knows[name].f1 < 1 for name in adapted.knew)
    assert adapted.before["status"].f1 < 80 < adapted.after["status"].f1
    assert adapted.spans.chosen == UNCHANGED


def test_a_method_that_forgets_is_refused():
    notes = notes_with("{E|LVEF} {Nn|#%}. {E|EF} is {Nn|#%}.", 15)
    adapted = adapt(notes)
    assert adapted.status.forgetful[PRIOR] > 1
    assert adapted.knew["readings"].f1 - adapted.knows["readings"].f1 <= 1
    assert not adapt(notes, max_loss=100).status.forgetful


@pytest.mark.parametrize(("n", "is_learnt"), [(2, False), (20, True)])
def test_a_binding_rule_yields_to_several_notes(n, is_learnt):
    shipped, notes = Model.load(), notes_with(AGAINST_A_RULE, 30)
    status = StatusLearner(notes, shipped.reader, shipped.status, 0).fit(range(n), with_bundled=True)
    model = Model.from_bytes(replace(shipped, status=status).to_bytes())
    assert (bool(model.status.doubted), errors(model, notes[20:]) == 0) == (is_learnt, is_learnt)
    assert errors(model, [from_marks("We hope that the {E|EF} will reach {Ny|50%}.")]) == 0


def test_a_site_s_own_rule_never_yields():
    base = Model.load().with_rules(SiteRules.from_json({"status.negated.before": ["letter"]}))
    notes = notes_with(AGAINST_A_RULE, 20)
    status = StatusLearner(notes, base.reader, base.status, 0).fit(range(20), with_bundled=True)
    assert errors(replace(base, status=status), notes) == 20


def test_names_used_once_leave_no_trace():
    """In a heading and beside a span, where both the tagger and the status weights have features."""
    template = "NAME registry feed:\nNAME {E|gauged LVEF} {Nh|#%} NAME"

    def model(seed):
        chance = random.Random(seed)
        names = [
            "".join(chance.choices("bcdghkmnpqrtvwz", k=chance.randrange(5, 14))).title() for _ in range(12)
        ]
        return adapt(notes_with(template, 12, names))

    first, second = model(1), model(2)
    assert UNCHANGED not in (first.spans.chosen, first.status.chosen)
    assert first.model.to_bytes() == second.model.to_bytes()
