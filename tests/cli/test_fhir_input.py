import base64
import json

import pytest
from fhir.resources.R4B import get_fhir_model_class


def attached(text, kind="text/plain", encoding="utf-8"):
    return {"contentType": kind, "data": base64.b64encode(text.encode(encoding)).decode()}


def document(id, *attachments, **others):
    resource = {
        **{
            "resourceType": "DocumentReference",
            "id": id,
            "status": "current",
            "date": "2024-01-02T10:00:00Z",
        },
        "subject": {"reference": "Patient/p1"},
        "content": [{"attachment": attached(one) if isinstance(one, str) else one} for one in attachments],
    }
    return valid(resource | others)


def report(id, **others):
    return valid(
        {"resourceType": "DiagnosticReport", "id": id, "status": "final", "code": {"text": "Echo"}, **others}
    )


def valid(resource):
    get_fhir_model_class(resource["resourceType"]).model_validate(resource)
    return resource


def read(cli, arguments, keep="text"):
    run = cli(f"extract {arguments} --format jsonl --keep {keep}")
    return {record["id"]: record[keep] for record in run.records}, run.err


def test_a_bulk_export(cli, save):
    pdf, replaces = (
        attached("%PDF", "application/pdf"),
        {"code": "replaces", "target": {"reference": "DocumentReference/old"}},
    )
    save(
        "bulk/Patient.jsonl", [{"resourceType": "Patient", "id": "p1", "text": {"div": "<div>A name</div>"}}]
    )
    save(
        "bulk/DocumentReference.jsonl",
        [
            document("forms", pdf, attached("<p>EF 25%</p>", "text/html"), "EF 25%"),
            document("latin", attached("Café", "text/plain; charset=UTF-16", "utf-16")),
            document("new", "EF 35%", relatesTo=[replaces]),
            document("old", "EF 53%", status="superseded"),
            document("earlier", "EF 40%", status="superseded"),
            document("wrong", "EF 10%", docStatus="entered-in-error"),
        ],
    )
    save(
        "bulk/DiagnosticReport.jsonl",
        [
            report("changed", conclusion="EF 30%", meta={"versionId": "10"}),
            report("changed", conclusion="EF 80%", meta={"versionId": "9"}),
            report("forms2", conclusion="EF 20%", presentedForm=[pdf]),
            report("lab"),
        ],
    )
    texts, said = read(cli, "bulk")
    assert texts == {
        "changed": "EF 30%",
        "forms2": "EF 20%",
        "forms": "EF 25%",
        "latin": "Café",
        "new": "EF 35%",
        "earlier": "EF 40%",
    }
    for count in (
        "1 FHIR resource of other",
        "1 note marked as entered in error",
        "1 report with no text",
        "2 rows of",
    ):
        assert count in said


@pytest.mark.parametrize("indent", [None, 2])
def test_a_bundle(cli, save, indent):
    entries = [{"resource": document(name, f"EF {name}%")} for name in ("25", "35")]
    save(
        "bundle.json",
        json.dumps({"resourceType": "Bundle", "type": "searchset", "entry": entries}, indent=indent),
    )
    assert read(cli, "bundle.json")[0] == {"25": "EF 25%", "35": "EF 35%"}


@pytest.mark.parametrize(
    ("subject", "patient"),
    [
        ({"reference": "http://127.0.0.1/fhir/Patient/7/_history/2"}, "7"),
        ({"reference": "urn:uuid:7"}, "7"),
        ({"identifier": {"value": "007"}}, "007"),
        ({"reference": "Group/7"}, None),
        ({"reference": "#p"}, None),
    ],
)
def test_the_patient(cli, save, subject, patient):
    save("notes.jsonl", [document("a", "EF 25%", subject=subject)])
    assert read(cli, "notes.jsonl", "patient_id")[0] == {"a": patient}


@pytest.mark.parametrize(
    ("attachment", "cause"),
    [
        ({"url": "Binary/1"}, "only linked"),
        (attached("%PDF", "application/pdf"), "PDF"),
        ({"contentType": "text/plain", "data": "Quillfeather has CHF"}, "not valid base64"),
        ("Quillfeather", "not a valid FHIR resource"),
    ],
)
def test_a_note_that_cannot_be_read_is_a_bad_row(cli, save, attachment, cause):
    save(
        "notes.jsonl",
        [document("a", "EF 25%"), document("b", "x") | {"content": [{"attachment": attachment}]}],
    )
    error = cli("extract notes.jsonl").error
    assert "line 2" in error and cause in error and "Quillfeather" not in error
    assert read(cli, "notes.jsonl --skip-bad")[0] == {"a": "EF 25%"}


def test_a_conclusion_is_read_beside_its_report(cli, save):
    save("in.jsonl", [report("a", conclusion="LVEF 55%", presentedForm=[attached("See conclusion.")])])
    assert read(cli, "in.jsonl")[0] == {"a": "See conclusion.\n\nConclusion:\nLVEF 55%"}


def test_a_migrated_note_has_its_encounters_date(cli, save):
    starts = {"migrated": "2019-02-02", "in-a-stay": "2023-12-20"}
    save(
        "in.jsonl", [document(id, "EF 30%", context={"period": {"start": day}}) for id, day in starts.items()]
    )
    assert read(cli, "in.jsonl", "note_date")[0] == {
        "migrated": "2019-02-02",
        "in-a-stay": "2024-01-02T10:00:00Z",
    }


@pytest.mark.parametrize("kind", ["bundle", "BUNDLE", " Bundle", "documentreference"])
def test_a_misspelt_type_is_not_passed_over_as_another(cli, save, kind):
    save("in.jsonl", [{"resourceType": kind}])
    assert "line 1: its resourceType is not spelt" in cli("extract in.jsonl").error
