"""The export's own dates say how to read 03/04/2021, wherever in it they stand."""

import pytest

from spacy_lvef.clinical.extractor import BATCH_NOTES, Extractor

HEADER = ["note_id", "patient_id", "note_date", "text"]
ASKED = ["a", "p", "03/04/2021", "LVEF 25%."]
TELLING = ["b", "q", "25/12/2020", "Well."]


def filler(date):
    return [[n, "r", date, "Well."] for n in range(2 * BATCH_NOTES)]


@pytest.mark.parametrize("date", ["01/02/2020", "2020-02-01"])
@pytest.mark.parametrize(("step", "workers"), [(1, 1), (-1, 1), (1, 2)])
def test_one_telling_date_settles_the_rest(cli, save, tmp_path, date, step, workers):
    save("notes.csv", [HEADER, *[*filler(date), ASKED, *filler(date), TELLING][::step]])
    assert cli(f"cohort notes.csv -o out.csv --workers {workers}").code == 0
    assert "2021-04-03" in (tmp_path / "out.csv").read_text()


def test_a_pipe_is_held_until_a_date_tells(cli, save):
    piped = save("notes.csv", [HEADER, ASKED, *filler("01/02/2020"), TELLING]).read_bytes()
    assert "2021-04-03" in cli("cohort --format csv", piped).out


def test_a_pipe_whose_dates_change_form_is_refused(cli, save):
    piped = save("notes.csv", [HEADER, *filler("2020-02-01"), TELLING]).read_bytes()
    assert "Give --date-order" in cli("cohort -o out.csv", piped).error


@pytest.mark.parametrize(
    ("dates", "order"),
    [
        (["25/12/2020", "12/31/9999"], "dmy"),
        (["12/25/20"], "mdy"),
        (["25/12/2020", "12/25/2020"], None),
        ([], None),
    ],
)
def test_the_order_reaches_the_engine_where_no_date_is_needed(cli, save, monkeypatch, dates, order):
    loaded, load = [], Extractor.load
    monkeypatch.setattr(Extractor, "load", lambda settings: loaded.append(settings) or load(settings))
    save("notes.csv", [HEADER, ASKED, *([n, "q", date, ""] for n, date in enumerate(dates))])
    assert cli("extract notes.csv").code == 0
    assert [settings.date_order for settings in loaded] == [order]


@pytest.mark.parametrize(
    ("other", "cause"), [("12/25/2020", "not all in one order"), ("23440", "bare number")]
)
def test_a_whole_columns_fault_is_not_skipped(cli, save, other, cause):
    save("notes.csv", [HEADER, ASKED, TELLING, ["c", "q", other, ""]])
    assert cause in cli("cohort notes.csv --skip-bad").error
