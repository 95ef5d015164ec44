import pytest
from selenium.webdriver.common.keys import Keys


@pytest.fixture
def review(browser, cli, save):
    def show(records, arguments=""):
        records = [{"text": r} if isinstance(r, str) else r for r in records]
        save("notes.jsonl", [{"id": f"n{i}", **record} for i, record in enumerate(records)])
        assert cli(f"extract notes.jsonl -o review.html {arguments}").code == 0
        return browser.open("review.html")

    return show


def test_values_are_highlighted_sorted_and_filtered(review):
    page = review(
        ["🫀 The LVEF is 60%.", "Previous EF was 25%.", "Consider an ICD if EF <35%.", "LVEF 5%.", "EF 40"]
    )
    confidences = list(map(float, page.column("Confidence")))
    assert confidences == sorted(confidences)
    page.click("Value")
    assert page.texts("mark") == page.column("Value") == ["5%", "25%", "<35%", "40", "60%"]
    assert page.texts("tbody b") == ["LVEF", "EF", "EF", "EF", "LVEF"]
    assert page.column("Status") == ["current", "historical", "hypothetical", "current", "current"]
    page.click("Value")
    page.find("#status").send_keys("Patient")
    assert page.column("Value") == ["60%", "40", "25%", "5%"]
    page.find("#search").send_keys("previous", Keys.ENTER)
    assert page.column("Note") == ["n1"]
    page.click("Clear")
    page.find("[title='Over 35%, up to 40%: 1']").click()
    assert page.column("Value") == ["40"]


def test_note_text_stays_text(review):
    sly = "</script><script>document.title='run'</script><img src=x><!--{script}"
    page = review([{"id": sly, "<i>": sly, "text": "<p>LVEF &lt;35% &amp; A&lt;B</p>"}], "--keep <i>")
    assert page.driver.title == "LVEF review"
    assert page.column("Note") == page.column("<i>") == [sly]
    assert [snippet.strip() for snippet in page.column("Snippet")] == ["LVEF <35% & A<B"]
    assert page.texts("img") == []


@pytest.mark.parametrize(
    "days",
    [
        ["12/31/2019", "1/2/2020", "2/1/2020 9:00 AM", "2/1/2020 1:00 PM", "10/1/2021"],
        ["31/12/2019", "2/1/2020", "1/2/2020"],
    ],
    ids=["month first", "day first"],
)
def test_dates_sort_in_time(review, days):
    records = [{"seen": day, "text": f"LVEF 35% on echo {day.split()[0]}."} for day in reversed(days)]
    page = review([{"seen": "", "text": "LVEF 35%."}, *records], "--keep seen")
    page.click("seen")
    assert page.column("seen") == [*days, ""]
    page.click("Date")
    assert page.column("Date") == [*(day.split()[0] for day in days), ""]


def test_up_to_40_lists_the_notes_that_meet_the_quality_measure(review, cli):
    values = [">35%", "30-50%", "35-40%", "<40%", "41%", "<45%", "severely reduced", "mildly reduced"]
    page = review([*(f"The LVEF is {value}." for value in values), "Consider an ICD if EF <35%."])
    page.find("#to").send_keys("40")
    rows = cli("extract notes.jsonl --format jsonl").records
    met = [row["id"] for row in rows if row["summary"]["quality_measure"]]
    assert sorted(page.column("Note")) == met == ["n2", "n3", "n6"]


def test_a_patient_is_found_exactly(review):
    patients = {"123": "LVEF 30%.", "1234": "LVEF 40%.", "7": "BP 123/80. LVEF 50%."}
    page = review(
        [{"type": "x", "MRN": mrn, "text": text} for mrn, text in patients.items()], "--keep type,MRN"
    )
    page.find("#exact").send_keys("123")
    assert page.column("Value") == ["30%"]


def test_filters_and_rows_agree_after_going_back(review, save):
    page = review(["LVEF 30%.", "LVEF 60%."])
    page.find("#to").send_keys("40")
    page.run("addEventListener('unload', () => {})")  # so that the page is loaded again, not thawed
    page.open(save("other.html", "<p>Elsewhere"))
    page.driver.back()
    is_filtered = page.find("#to").get_property("value") == "40"
    assert len(page.column("Value")) == (1 if is_filtered else 2)


def test_pages_have_a_fixed_order_that_the_heading_names(review):
    page = review([f"The LVEF is {20 + i % 50}%." for i in range(10_000)])
    assert sum(int(count.replace(",", "") or 0) for count in page.texts("#histogram button > span")) == 10_000
    at_first = page.column("Note")
    page.click("Note")
    page.click("Next")
    assert page.column("Note") == [f"n{i}" for i in range(100, 200)]
    assert page.texts("#count, #order") == ["sorted by Note, ascending", "Measurements 101 to 200 of 10,000"]
    page.click("Note")
    page.run("scrollTo(0, 2000)")
    page.click("Confidence")
    assert (page.column("Note"), page.texts("#order")) == (at_first, ["least confident first"])
    assert page.run("return document.querySelector('tbody tr').getBoundingClientRect().top") > 0


@pytest.mark.parametrize("width", [500, 880, 1400])
def test_value_and_evidence_are_readable_together(review, width):
    long = dict.fromkeys(("id", "patient", "visit"), "0123456789abcdef" * 4)
    page = review([{**long, "text": "Dilated left ventricle. LVEF 25% by echo."}], "--keep patient,visit")
    page.resize(width)
    assert page.find("td.snippet").size["width"] > 300
    assert not page.scrolls_sideways()
    labels = "[...document.querySelectorAll('#histogram small, th button')]"
    assert page.run(f"return {labels}.every(e => e.scrollWidth <= e.clientWidth + 1)")


def test_the_keyboard_keeps_its_place(review):
    page = review(["LVEF 38%."] * 101 + ["LVEF 60%."])
    for selector in ("#next", "[title='Over 55%, up to 60%: 1']"):
        page.find(selector).send_keys(Keys.ENTER)
        assert page.driver.switch_to.active_element == page.find(selector)
    assert (page.texts("[aria-pressed=true] small"), page.column("Value")) == (["56–60"], ["60%"])
    page.press(Keys.ENTER)
    assert page.texts("[aria-pressed=true]") == []


def test_a_page_with_nothing_found_says_so(review):
    assert review(["Sprained ankle."]).texts("#count") == ["No measurements"]
