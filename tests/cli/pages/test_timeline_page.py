from pathlib import Path

import pytest
from selenium.webdriver.common.keys import Keys

EXAMPLE = Path(__file__).parents[3] / "assets/examples/charts.csv"


@pytest.fixture
def show(browser, cli, save):
    """Notes are a patient, a date and a text. With none, the example's."""

    def open_page(notes=None, arguments=""):
        header = ["note_id", "patient_id", "note_date", "text"]
        save(
            "notes.csv",
            [header, *([n, *note] for n, note in enumerate(notes))]
            if notes is not None
            else EXAMPLE.read_bytes(),
        )
        assert cli(f"timeline notes.csv -o page.html {arguments}").code == 0
        return browser.open("page.html")

    return open_page


def boxes(page, selector):
    script = (
        "return [...document.querySelectorAll(arguments[0])].map(e => e.getBoundingClientRect().toJSON())"
    )
    return page.run(script, selector)


def middle(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_points_stand_at_their_dates_in_their_bands(show):
    page = show()
    assert page.column("LVEF") == page.texts("#plot .value") == ["63%", "55–60%", "34%", "44%", "53%"]
    assert page.column("Date") == ["9 Feb 2021", "19 Jul 2021", "6 Dec 2021", "21 Jun 2022", "27 Feb 2023"]
    xs, ys = zip(*map(middle, boxes(page, "#plot .halo")), strict=True)
    assert [(x - xs[0]) / (xs[-1] - xs[0]) * 748 for x in xs] == pytest.approx([0, 160, 300, 497, 748], abs=1)
    [band] = boxes(page, "#plot .band[data-band='mildly_reduced']")
    percents = [40 + 10 * (band["bottom"] - y) / band["height"] for y in ys]
    assert percents == pytest.approx([63, 57.5, 34, 44, 53], abs=0.1)
    assert page.texts("#answers b") == ["53%", "34%", "29 points", "Yes"]


def test_a_point_shows_its_quotes_by_mouse_and_by_keyboard(show):
    page = show()
    page.find("#plot [aria-label^='34%'] .shape").click()
    assert page.texts("#quotes mark") == ["34%"] * 4
    assert [text[:9] for text in page.texts("#quotes small")] == [
        f"Note {n}" for n in (2005, 2006, 2007, 2011)
    ]
    assert [text[0] + text[-1] for text in page.texts("#quotes p")[1:3]] == ["……", "S."]
    page.press(Keys.ARROW_RIGHT)
    assert page.texts("#quotes mark") == ["44%"] * 2
    page.find("#studies td").click()
    page.press(Keys.ARROW_UP, Keys.ARROW_DOWN)
    assert page.texts("#chosen") == ["55–60% · 19 Jul 2021 · 2 quotes"]


def test_the_page_has_the_studies_of_the_table(show, cli):
    page = show()
    rows = cli("timeline notes.csv --format csv").rows
    for patient in dict.fromkeys(row["patient"] for row in rows):
        page.find(f"#patients [title='{patient}']").click()
        assert page.column("Quotes") == [row["quotes"] for row in rows if row["patient"] == patient]


def test_patients_are_found_and_filtered(show):
    notes = [(n, "2024-03-05", "LVEF 60%.") for n in range(250, 0, -1)]
    page = show(
        [*notes, ("low", "2024-03-05", "LVEF 20%."), ("without", "2024-03-05", "Ankle.")], "--workers 2"
    )
    page.click("Next")
    assert page.texts("#count, #patient") == ["101 to 200 of 252 patients", "Patient 150"]
    page.find("#patients button").send_keys(Keys.ARROW_UP)
    assert page.texts("#count, #patient") == ["1 to 100 of 252 patients", "Patient 151"]
    page.find("#show").send_keys("Latest is red")
    assert page.texts("#patients span") == ["low"]
    page.driver.refresh()
    page.find("#search").send_keys("12")
    assert page.texts("#patient") == ["Patient 12"]
    page.find("#search").send_keys(Keys.BACKSPACE * 2, "without")
    assert page.texts("#tally") == ["No LVEF in 1 note"]
    assert not page.find("#plot").is_displayed()


def test_no_date_or_height_is_made_up(show):
    page = show(
        [
            ("p", "2020-06-01", "Previous EF was <20%."),
            ("p", "2023-01-17", "Echo in 2021 showed an EF of 55%."),
            ("p", "2023-08-08", "Echo on 2023-08-01: LV systolic function is mildly reduced."),
        ]
    )
    assert page.column("Date") == ["Before 1 Jun 2020", "2021", "1 Aug 2023"]
    assert page.column("LVEF") == ["<20%", "55%", "Mildly reduced"]
    assert {"No date", "Words"} <= {*page.texts("#plot text")}
    assert middle(boxes(page, "#plot .halo")[-1])[1] > boxes(page, "#plot .band")[0]["bottom"]


@pytest.mark.parametrize(
    ("notes", "tally"),
    [([], ""), ([("p", "", "Previous EF was 5%.")], "1 study, from 1 quote in 1 note")],
    ids=["no notes", "no dates"],
)
def test_the_smallest_charts(show, notes, tally):
    page = show(notes)
    assert page.texts("#tally") == [tally]
    assert "NaN" not in page.find("#plot").get_attribute("outerHTML")


def test_as_of_is_shown(show):
    page = show(arguments="--as-of 2022-02-01")
    assert "written up to 1 Feb 2022" in page.find("header").text
    assert page.texts("#answers b") == ["34%", "34%", "29 points", "No"]


def test_note_text_stays_text(show):
    sly = "</script><script>document.title='run'</script><img src=x>"
    page = show([(sly, "2024-03-05", "<p>&lt;/script LVEF 35%.</p>")])
    assert page.driver.title == "LVEF timeline"
    assert page.texts("#patient") == [f"Patient {sly}"]
    assert page.texts("#quotes p")[0].strip() == "</script LVEF 35%."


def test_a_crowded_chart_fits_a_narrow_window(show):
    days = [f"{2015 + n // 12}-{n % 12 + 1:02}-15" for n in range(80)]
    page = show([("p" * 60, day, f"Echo on {day}: LVEF {20 + n * 7 % 45}%.") for n, day in enumerate(days)])
    page.resize(500)
    assert not page.scrolls_sideways()
    labels = boxes(page, "#plot .point:not(.crowded) .value")
    assert 10 < len(labels) < len(page.column("LVEF")) == 80
    [plot] = boxes(page, "#plot")
    assert all(plot["left"] <= box["left"] and box["right"] <= plot["right"] for box in labels)
