import json

import pytest
from fhir.resources.R4B.observation import Observation

HEADER = ["note_id", "person_id", "note_date", "note_text"]
CHART = [
    ["1", "p1", "2021-02-09", "Echo on 2021-02-09: LVEF 63%."],
    ["2", "p1", "2021-03-01", "Baseline echo with EF 63%. Her mother had an EF of 20%."],
    ["3", "p1", "2021-12-08", "Echo on 2021-12-06: LVEF 38%. Consider an ICD if EF <35%."],
    ["4", "p2", "2021-12-09", "Sprained ankle."],
    ["5", "p1", "2022-01-10", "Baseline echo with EF 63%. Last echo showed an EF of 38%."],
]


@pytest.fixture
def observations(cli, save):
    def run(rows, arguments="extract", header=HEADER):
        save("notes.csv", [header, *rows])
        resources = cli(f"{arguments} notes.csv --format fhir").records
        for resource in resources:
            Observation.model_validate_json(json.dumps(resource))
        assert len({resource["id"] for resource in resources}) == len(resources)
        return resources

    return run


@pytest.fixture
def observation(observations):
    def run(text, written="2024-03-05", patient="p1"):
        [resource] = observations([["1", patient, written, text]])
        return resource

    return run


def sources(resource):
    return [source["identifier"]["value"] for source in resource["derivedFrom"]]


def test_each_study_is_one_observation_on_its_own_date(observations):
    baseline, fall = observations(CHART)
    assert [(o["effectiveDateTime"], o["valueQuantity"]["value"]) for o in (baseline, fall)] == [
        ("2021-02-09", 63),
        ("2021-12-06", 38),
    ]
    assert (sources(baseline), sources(fall)) == (["1", "2", "5"], ["3", "5"])
    assert (fall["subject"]["reference"], fall["status"]) == ("Patient/p1", "preliminary")
    assert fall["valueQuantity"] == {
        "value": 38,
        "unit": "%",
        "system": "http://unitsofmeasure.org",
        "code": "%",
    }


@pytest.mark.parametrize("arguments", ["timeline", "extract --workers 2"])
def test_every_way_gives_the_same_observations(observations, arguments):
    assert observations(CHART[::-1], arguments) == observations(CHART)


def test_later_notes_keep_a_studys_id(observations):
    [early] = observations(CHART, "timeline --as-of 2021-02-28")
    assert (early["id"], sources(early)) == (observations(CHART)[0]["id"], ["1"])


@pytest.mark.parametrize("command", ["extract", "timeline"])
def test_the_status_can_be_set(observations, cli, command):
    assert {o["status"] for o in observations(CHART, f"{command} --fhir-status FINAL")} == {"final"}
    assert "is not one of" in cli(f"{command} notes.csv --format fhir --fhir-status done").err


@pytest.mark.parametrize(
    ("text", "code", "method"),
    [
        ("LVEF 35%.", "10230-1", None),
        ("Echo: LVEF 35%.", "18043-0", "echo"),
        ("Cardiac MRI: LVEF 35%.", "8811-2", "mri"),
        ("Left ventriculogram: EF 35%.", "8808-8", "angiography"),
        ("Cardiac CT: LVEF 35%.", "8810-4", "ct"),
        ("Nuclear stress test: EF 35%.", "10230-1", "nuclear"),
        ("MUGA scan: LVEF 35%.", "8812-0", "MUGA"),
        ("Gated SPECT: LVEF 35%.", "10230-1", "SPECT"),
        ("Rubidium PET: LVEF 35%.", "10230-1", "PET"),
    ],
)
def test_loinc_by_method(observation, text, code, method):
    resource = observation(text)
    assert resource["code"]["coding"] == [{"system": "http://loinc.org", "code": code}]
    assert resource.get("method", {}).get("text") == method


@pytest.mark.parametrize("comparator", ["<", "<=", ">", ">="])
def test_comparators_are_kept(observation, comparator):
    quantity = observation(f"LVEF {comparator}37.5%.")["valueQuantity"]
    assert (quantity["comparator"], quantity["value"]) == (comparator, 37.5)


def test_a_range_stays_a_range(observation):
    ends = observation("LVEF 20-25%.")["valueRange"]
    assert (ends["low"]["value"], ends["high"]["value"]) == (20, 25)


def test_a_word_gets_no_number_and_no_numeric_code(observation):
    resource = observation("Left ventricular systolic function is moderately to severely reduced.")
    assert resource["valueCodeableConcept"] == {"text": "moderate to severe"}
    assert resource["code"] == {"text": "Left ventricular systolic function, qualitative"}


@pytest.mark.parametrize(
    ("text", "written", "effective"),
    [
        ("LVEF 35%.", "2024-03-05T23:30:00-05:00", "2024-03-05"),
        ("LVEF 35%.", "", None),
        ("Echo on 2024-02-01: LVEF 35%.", "2024-03-05", "2024-02-01"),
        ("Echo on 2024-02-01: LVEF 35%.", "", "2024-02-01"),
        ("Echo on 3/14/19: LVEF 35%.", "2024-03-05", "2019-03-14"),
        ("Echo in February 2024: LVEF 35%.", "2024-03-05", "2024-02"),
        ("EF was 35% in 2019.", "2024-03-05", "2019"),
        ("EF was 35% in 2024.", "2024-03-05", {"start": "2024-01-01", "end": "2024-03-05"}),
        ("Echo on 03/04/2019: LVEF 35%.", "2024-03-05", {"start": "2019-03-04", "end": "2019-04-03"}),
        ("Previous EF was 35%.", "2024-03-05", {"end": "2024-03-05"}),
        ("Previous EF was 35%.", "", None),
    ],
)
def test_when_a_study_was_done(observation, text, written, effective):
    resource = observation(text, written)
    assert resource.get("effectiveDateTime", resource.get("effectivePeriod")) == effective


def test_a_patients_id_that_is_no_resource_id(observation):
    assert observation("LVEF 35%.", patient="a/b c")["subject"] == {
        "type": "Patient",
        "identifier": {"value": "a/b c"},
    }


def test_a_record_number_is_never_taken_for_a_resource_id(observations):
    [resource] = observations([["1", "00123", "LVEF 35%."]], header=["id", "MRN", "text"])
    assert resource["subject"] == {"type": "Patient", "identifier": {"value": "00123"}}


def test_notes_that_name_no_patient_are_never_pooled(observations, cli):
    rows = [[note, patient, "2024-03-05", "LVEF 35%."] for note, patient in enumerate(["", "p1", "NULL"])]
    assert [(sources(o), "subject" in o) for o in observations(rows)] == [
        (["0"], False),
        (["2"], False),
        (["1"], True),
    ]
    assert "line 2: the patient's id is missing" in cli("timeline notes.csv --format fhir").error
    assert len(observations([["LVEF 35%."], ["LVEF 35%."]], header=["text"])) == 2


@pytest.mark.parametrize("patient", ["", "p1"])
def test_a_bad_date_names_its_row(cli, save, patient):
    save("notes.csv", [HEADER, CHART[3], ["9", patient, "soon", "LVEF 35%."]])
    assert "line 3: the date" in cli("extract notes.csv --format fhir").error
