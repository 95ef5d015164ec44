import json

import pytest
from fhir.resources.R4B.observation import Observation

from spacy_lvef.clinical.records import Measurement, Result
from spacy_lvef.io.notes import Notes
from spacy_lvef.io.writers.fhir import FhirWriter


def observation(written="2024-03-05", patient="p1", label="QUANT", low=35.0, high=35.0, **fields):
    value = Measurement(3, 6, "35%", label, low=low, high=high, **fields)
    notes = Notes("", [1], ["n1"], ["EF 35%"], [], [patient], [written])
    line = FhirWriter(None).render(notes, [Result((value,), (value,))])
    Observation.model_validate_json(line)
    return json.loads(line)


@pytest.mark.parametrize(
    ("method", "code"),
    [
        (None, "10230-1"),
        ("echo", "18043-0"),
        ("mri", "8811-2"),
        ("nuclear", "8812-0"),
        ("angiography", "8808-8"),
        ("ct", "8810-4"),
    ],
)
def test_loinc_by_method(method, code):
    assert observation(method=method)["code"]["coding"] == [{"system": "http://loinc.org", "code": code}]


@pytest.mark.parametrize("comparator", ["<", "<=", ">", ">="])
def test_comparators_are_kept(comparator):
    bounds = {"low": None, "high": 37.5} if "<" in comparator else {"low": 37.5, "high": None}
    quantity = observation(comparator=comparator, **bounds)["valueQuantity"]
    assert (quantity["comparator"], quantity["value"]) == (comparator, 37.5)


def test_a_word_gets_no_number_and_no_numeric_code():
    resource = observation(label="QUAL", low=None, high=None, of="LVSF", grade="moderate_to_severe")
    assert resource["valueCodeableConcept"] == {"text": "moderate to severe"}
    assert resource["code"] == {"text": "Left ventricular systolic function, qualitative"}


@pytest.mark.parametrize(
    ("fields", "effective"),
    [
        ({"written": "2024-03-05 14:30"}, "2024-03-05"),
        ({"written": "2024-03-05T14:30:00-05:00"}, "2024-03-05T14:30:00-05:00"),
        ({"written": ""}, None),
        ({"date": "2024-02-01"}, "2024-02-01"),
        ({"date": "March 2024"}, "2024-03"),
        ({"date": "03/04/2019"}, "2019"),
        ({"date": "3/14/19"}, "2019-03-14"),
        ({"date": "3/5/24"}, "2024-03-05"),
        ({"date": "3/21"}, None),
        ({"status": "historical"}, None),
        ({"status": "historical", "date": "2019"}, "2019"),
    ],
)
def test_when_a_value_was_true(fields, effective):
    assert observation(**fields).get("effectiveDateTime") == effective


def test_patients_without_a_resource_id():
    assert observation(patient="a/b c")["subject"] == {"type": "Patient", "identifier": {"value": "a/b c"}}
    assert "subject" not in observation(patient="")
