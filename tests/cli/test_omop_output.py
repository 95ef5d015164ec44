"""The files are loaded by COPY into PostgreSQL tables with the columns and types of OMOP CDM 5.4."""

from datetime import date

import psycopg
import pytest

# In the specification's order. A column with no type is an integer, and `!` marks one that is required.
TABLES = {
    "note_nlp": """
        note_nlp_id! note_id! section_concept_id snippet:varchar(250) offset:varchar(50)
        lexical_variant:varchar(250)! note_nlp_concept_id note_nlp_source_concept_id nlp_system:varchar(250)
        nlp_date:date! nlp_datetime:timestamp term_exists:varchar(1) term_temporal:varchar(50)
        term_modifiers:varchar(2000)""",
    "measurement": """
        measurement_id! person_id! measurement_concept_id! measurement_date:date!
        measurement_datetime:timestamp measurement_time:varchar(10) measurement_type_concept_id!
        operator_concept_id value_as_number:numeric value_as_concept_id unit_concept_id range_low:numeric
        range_high:numeric provider_id visit_occurrence_id visit_detail_id
        measurement_source_value:varchar(50) measurement_source_concept_id unit_source_value:varchar(50)
        unit_source_concept_id value_source_value:varchar(50) measurement_event_id
        meas_event_field_concept_id""",
}
HEADER = ["note_id", "person_id", "note_date", "note_text"]


def definition(column):
    name, _, kind = column.rstrip("!").partition(":")
    return f'"{name}" {kind or "integer"}{" NOT NULL" * column.endswith("!")}'


@pytest.fixture
def load(postgres, cli, save):
    """Gives a function that selects from the loaded table."""

    def run(table, rows, arguments="", header=HEADER):
        save("notes.csv", [header, *rows])
        command = "extract" if table == "note_nlp" else "timeline"
        result = cli(f"{command} notes.csv --format omop {arguments}")
        assert result.code == 0, result.err
        columns = ", ".join(map(definition, TABLES[table].split()))
        database.execute(f"CREATE TEMPORARY TABLE {table} ({columns}, PRIMARY KEY ({table}_id))")
        with database.cursor().copy(f"COPY {table} FROM STDIN (FORMAT csv, HEADER match)") as copy:
            copy.write(result.out)
        return lambda names: database.execute(f"SELECT {names} FROM {table} ORDER BY {table}_id").fetchall()

    with psycopg.connect(postgres) as database:
        yield run


def test_measurement_has_a_row_for_each_study(load):
    select = load(
        "measurement",
        [
            [11, 7, "2021-02-12", "Echo on 2021-02-09: LVEF 35-40%."],
            [12, 7, "2021-05-01", "Last echo showed an EF of 35-40%. Consider an ICD if EF <35%."],
            [13, 7, "2022-06-30", "Cardiac MRI on 2022-06-21: LVEF 44.5%."],
            ["a", 8, "2023-01-17", "Left ventricular systolic function is severely reduced."],
            [15, 9, "2023-01-18", "Her mother had an EF of 20%."],
        ],
        "--omop-first-id 100",
    )
    assert select("measurement_id, person_id, measurement_concept_id, measurement_date, value_as_number") == [
        (100, 7, 3027172, date(2021, 2, 9), 37.5),
        (101, 7, 3027172, date(2022, 6, 21), 44.5),
        (102, 8, 0, date(2023, 1, 17), None),
    ]
    assert select("measurement_source_value, value_source_value, unit_concept_id, measurement_event_id") == [
        ("LVEF echo", "35-40%", 8554, 11),
        ("LVEF mri", "44.5%", 8554, 13),
        ("LVSF", "severely reduced", None, None),
    ]
    unvarying = select("measurement_type_concept_id, operator_concept_id, range_low, range_high")
    assert set(unvarying) == {(32858, None, None, None)}


def test_a_comparator_is_an_operator(load):
    signs = {"<": 4171756, "<=": 4171754, ">": 4172704, ">=": 4171755}
    select = load("measurement", [[n, n, "2024-03-05", f"LVEF {sign}30%."] for n, sign in enumerate(signs)])
    assert select("operator_concept_id, value_as_number") == [(concept, 30) for concept in signs.values()]


def test_an_undated_study_is_counted_and_never_given_its_notes_date(load, cli):
    select = load("measurement", [[1, 7, "2024-03-05", "Previous EF was 20%. Today the LVEF is 55%."]])
    assert select("value_as_number") == [(55,)]
    assert "Left out 1 study that has no date" in cli("timeline notes.csv --format omop --workers 2").err


def test_note_nlp_has_a_row_for_each_value(load):
    select = load(
        "note_nlp",
        [
            [11, 7, "2024-03-05", "Previous EF was 20-25%. Today the LVEF is >55%."],
            [13, 7, "2024-03-07", "Her mother had an EF of 20%. Consider an ICD if EF <35%."],
            ["15.0", 8, "", "No pain.\n" * 44 + "The LVEF is 30%." + " No edema." * 40],
        ],
        "--omop-first-id 100 --omop-concept-id 42",
    )
    assert select('note_nlp_id, note_id, "offset", lexical_variant, note_nlp_concept_id, term_exists') == [
        (100, 11, "16", "20-25%", 42, "Y"),
        (101, 11, "42", ">55%", 42, "Y"),
        (102, 13, "24", "20%", 42, "N"),
        (103, 13, "51", "<35%", 42, "N"),
        (104, 15, "408", "30%", 42, "Y"),
    ]
    assert "low=55;comparator=>;status=current" in select("term_modifiers")[1][0]


def test_a_value_dated_before_its_note_is_past(load):
    cases = [
        ("2024-03-05", "Echo on 2023-11-20: LVEF 35%.", "past"),
        ("2024-03-05", "Echo last month: LVEF 35%.", "past"),
        ("2024-03-05", "Previous EF was 35%.", "past"),
        ("2024-03-05", "Echo on 2024-03-05: LVEF 35%.", "present"),
        ("2024-03-05", "LVEF 35%.", "present"),
        ("soon", "LVEF 35%.", "present"),
        ("2024-03-05", "Her mother had an EF of 20% in 2019.", None),
    ]
    select = load("note_nlp", [[n, 7, written, text] for n, (written, text, _) in enumerate(cases)])
    assert select("term_temporal") == [(expected,) for *_, expected in cases]


def test_the_database_gets_the_text_as_it_is(load):
    text = '- LVEF 35%, "stable" \\. é'
    assert load("note_nlp", [[1, text]], header=["id", "text"])("snippet") == [(text,)]


@pytest.mark.parametrize("table", TABLES)
def test_no_findings_is_an_empty_table(load, table):
    assert load(table, [[1, 7, "2024-03-05", "Sprained ankle."]])("*") == []


@pytest.mark.parametrize(
    ("command", "table", "cause"),
    [
        ("extract", "id,text\nn-1,LVEF 35%.", "line 2: OMOP's note_id is an integer"),
        (
            "timeline",
            "patient_id,date,text\nZ12,2024-03-05,LVEF 35%.",
            "line 2: OMOP's person_id is an integer",
        ),
        ("timeline", "MRN,date,text\n12,2024-03-05,LVEF 35%.", "an MRN is not OMOP's person_id"),
    ],
)
def test_ids_that_the_tables_cannot_take(cli, save, command, table, cause):
    save("notes.csv", table + "\n")
    assert cause in cli(f"{command} notes.csv --format omop").error
