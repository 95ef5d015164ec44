import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program or not (driver := shutil.which("chromedriver")):
        pytest.skip("the review page is tested in Chromium: chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    for flag in (*flags.split(), "disable-component-update", "disable-dev-shm-usage", "window-size=1400,900"):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium


@pytest.fixture
def review(browser, cli, save, tmp_path):
    def show(records, arguments=""):
        save("notes.jsonl", records)
        assert cli(f"extract notes.jsonl -o review.html {arguments}").code == 0
        browser.get((tmp_path / "review.html").as_uri())
        return browser

    yield show
    assert browser.get_log("browser") == []


def texts(page, selector):
    return page.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
    )


def column(page, title):
    return texts(page, f"tbody td:nth-child({texts(page, 'th').index(title) + 1})")


def click(page, words):
    page.find_element(By.XPATH, f"//button[.='{words}']").click()


def test_values_are_highlighted_sorted_and_filtered(review):
    sentences = [
        "🫀 The LVEF is 60%.",
        "Previous EF was 25%.",
        "Consider an ICD if EF <35%.",
        "LVEF 5%.",
        "EF 40",
    ]
    page = review([{"id": f"n{i}", "text": text} for i, text in enumerate(sentences)])
    confidences = list(map(float, column(page, "Confidence")))
    assert confidences == sorted(confidences)
    click(page, "Value")
    assert texts(page, "mark") == column(page, "Value") == ["5%", "25%", "<35%", "40", "60%"]
    assert texts(page, "tbody b") == ["LVEF", "EF", "EF", "EF", "LVEF"]
    assert column(page, "Status") == ["current", "historical", "hypothetical", "current", "current"]
    click(page, "Value")
    page.find_element(By.ID, "status").send_keys("Patient")
    assert column(page, "Value") == ["60%", "40", "25%", "5%"]
    page.find_element(By.ID, "search").send_keys("previous", Keys.ENTER)
    assert column(page, "Note") == ["n1"]
    click(page, "Clear")
    page.find_element(By.CSS_SELECTOR, "[title='Over 35%, up to 40%: 1']").click()
    assert column(page, "Value") == ["40"]


def test_note_text_stays_text(review):
    sly = "</script><script>document.title='run'</script><img src=x><!--{script}"
    page = review([{"id": sly, "<i>": sly, "text": "</script><img src=x> LVEF 35%. <!--"}], "--keep <i>")
    assert page.title == "LVEF review"
    assert column(page, "Note") == column(page, "<i>") == [sly]
    assert column(page, "Snippet") == ["</script><img src=x> LVEF 35%. <!--"]
    assert texts(page, "img") == []
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_ten_thousand_measurements_are_shown_a_page_at_a_time(review):
    page = review([{"id": f"note-{i}", "text": f"The LVEF is {20 + i % 50}%."} for i in range(10_000)])
    assert sum(int(count.replace(",", "") or 0) for count in texts(page, "#histogram span")) == 10_000
    click(page, "Note")
    click(page, "Next")
    assert column(page, "Note") == [f"note-{i}" for i in range(100, 200)]
    assert texts(page, "#count") == ["Measurements 101 to 200 of 10,000"]
    page.find_element(By.ID, "search").send_keys("note-9999")
    assert column(page, "Value") == ["69%"]


def test_a_page_with_nothing_found_says_so(review):
    assert texts(review([{"id": 1, "text": "Sprained ankle."}]), "#count") == ["No measurements"]
