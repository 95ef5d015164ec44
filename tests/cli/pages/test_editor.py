import json
import shutil
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from spacy_lvef.labelled.files import read_labelled

# Selects as a mouse would, by what is shown, even across marks.
SELECT = """
const [wanted, note] = [arguments[0], document.getElementById("note")];
const place = (offset) => {
  const nodes = document.createTreeWalker(note, NodeFilter.SHOW_TEXT);
  while (nodes.nextNode().length < offset) offset -= nodes.currentNode.length;
  return [nodes.currentNode, offset];
};
const start = note.textContent.indexOf(wanted);
getSelection().setBaseAndExtent(...place(start + wanted.length), ...place(start));
"""


@pytest.fixture
def editor(browser, cli, save):
    def show(*texts, name="review.html"):
        save("notes.jsonl", [{"id": f"n{i}", "mrn": f"p{i}", "text": text} for i, text in enumerate(texts)])
        assert cli(f"sample notes.jsonl -o {name}").code == 0
        return browser.open(name)

    return show


def mark(page, words, key):
    page.run(SELECT, words)
    page.press(key)


def download(page, name="saved.jsonl"):
    page.click("Save")
    file = page.downloads / "review.jsonl"
    page.wait(lambda: list(page.downloads.iterdir()) == [file] and file.stat().st_size)
    return Path(shutil.move(file, name)).resolve()


def upload(page, file):
    page.run("document.getElementById('message').textContent = ''")
    page.find("#file").send_keys(str(file))
    return page.wait(lambda: page.texts("#message")[0])


def marked(note):
    return [(note.text[s["start"] : s["end"]], s["label"], s.get("status")) for s in note.spans]


def test_a_status_is_changed_a_span_deleted_and_one_added(editor):
    page = editor("LVEF 25%. Later the LVEF was 60%. Zorbex is poor, at 30-35%.")
    page.press("2", "j", "d", "d")
    mark(page, " Zorbex ", "e")
    mark(page, "poor", "w")
    page.run(SELECT, "30-35%")
    page.click("EF number")
    page.click("Other person")
    page.press("a")
    (note,) = read_labelled(download(page))
    assert marked(note) == [
        ("LVEF", "LVEF", None),
        ("25%", "QUANT", "historical"),
        ("Zorbex", "LVEF", None),
        ("poor", "QUAL", "current"),
        ("30-35%", "QUANT", "other_person"),
    ]
    assert (note.spans[3]["of"], note.spans[4]["low"], note.spans[4]["high"]) == ("LVEF", 30, 35)
    assert note.meta["patient_id"] == "p0"


def test_the_mouse_selects_and_a_misread_number_is_corrected(editor):
    page = editor("Zorbex 33%")
    percentage = page.find("#note u")
    edge = percentage.size["width"] // 2
    drag = ActionChains(page.driver, duration=0).move_to_element_with_offset(percentage, 1 - edge, 0)
    drag.click_and_hold().move_by_offset(edge, 0).move_by_offset(edge, 0).release().perform()
    page.click("EF number")
    page.find("#spans input").send_keys("30", Keys.TAB, "36")
    page.click("Accept note")
    (note,) = read_labelled(download(page))
    assert [(s["start"], s["end"], s["low"], s["high"]) for s in note.spans] == [(7, 10, 30, 36)]


@pytest.mark.parametrize(
    ("stored", "value"),
    [
        ("🫀 👩‍⚕️ e\u0301\r\n\r\nLVEF 60%.\r\n🫀 Zorbex <35% \x00\u202e</script>", "<35%"),
        ("<p>🫀&nbsp;<b>LVEF</b> 60%</p>\r\n<p>Zorbex <i>&lt;35&#37;</i>.</p>", "&lt;35&#37;"),
        ("<html><td>LVEF 60%</td><br>Zorbex &lt;<b>3</b>5%</html>", "&lt;<b>3</b>5%"),
        (r"{\rtf1\ansi caf\'e9\par LVEF 60%\par Zorbex {\b <35%}}", "<35%"),
    ],
    ids=["emoji and CRLF", "HTML", "tags in the value", "RTF"],
)
def test_offsets_are_those_of_the_stored_text(editor, stored, value):
    page = editor(stored)
    assert page.texts("#note mark")[:2] == ["LVEF", "60%"]
    assert not any(markup in page.texts("#note")[0] for markup in ("<p>", "<b>", "\\par"))
    mark(page, "Zorbex", "e")
    mark(page, "<35%", "n")
    assert page.texts("#note mark") == ["LVEF", "60%", "Zorbex", "<35%"]
    page.press("a")
    (note,) = read_labelled(download(page))
    assert note.text == stored
    assert [words for words, _, _ in marked(note)] == ["LVEF", "60%", "Zorbex", value]
    assert (note.spans[-1]["low"], note.spans[-1]["high"]) == (None, 35)


def test_undo_goes_back_across_notes_and_redo_forward(editor):
    page = editor("LVEF 25%.", "LVEF 26%.")
    first = page.texts("#note mark")
    page.press("d", Keys.ENTER)
    assert page.texts("#count") == ["1 of 2 reviewed"]
    page.press("z")
    assert (page.texts("#count"), page.texts("#note mark")) == (["0 of 2 reviewed"], ["LVEF"])
    page.click("Undo")
    assert page.texts("#note mark") == first
    page.press("y")
    assert page.texts("#note mark") == ["LVEF"]


def test_only_accepted_notes_count(editor, cli):
    page = editor("LVEF 25%.", "LVEF 26%.", "LVEF 27%.", "LVEF 28%.")
    page.press("a", "2", Keys.RIGHT, "a", Keys.LEFT, "u")
    page.run(
        "document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'a', repeat: true, bubbles: true}))"
    )
    run = cli(f"evaluate {download(page)} --json")
    assert "Passed over 3 unreviewed notes" in run.err
    assert json.loads(run.out)["at_most_40"]["true_positives"] == 1


def test_a_double_press_accepts_no_unread_note(editor):
    page = editor("LVEF 25%.", "LVEF 26%.", "LVEF 27%.")
    page.find("#next").send_keys(Keys.ENTER)
    page.press(Keys.ENTER)
    ActionChains(page.driver, duration=0).double_click(page.find("#accept")).perform()
    assert page.texts("#count") == ["1 of 3 reviewed"]


def test_work_survives_a_reload_and_the_browser_holds_no_text(editor):
    page = editor("Mr Quorvath. LVEF 27.5%.", "Mr Quorvath. LVEF 27.5% again.")
    page.press("a", "3")
    mark(page, "Quorvath", "f")
    before = page.texts("#count, #source, #spans li > button")
    page.driver.refresh()
    assert page.texts("#count, #source, #spans li > button") == before
    assert before[0] == "1 of 2 reviewed"
    stored = page.run("return JSON.stringify([localStorage, sessionStorage, document.cookie, history.state])")
    assert not any(part in stored for part in ("Quorvath", "27.5", "p0", "n0"))
    assert editor("Other notes. LVEF 30%.", "LVEF 31%.").texts("#count") == ["0 of 2 reviewed"]


def test_a_colleague_goes_on_and_an_old_file_undoes_nothing(editor, save):
    page = editor("LVEF 25%.", "LVEF 26%.", "LVEF 27%.")
    page.press("2", "a", "3")
    early = download(page)
    page.run("localStorage.clear()")
    page.driver.refresh()
    assert "2 notes" in upload(page, early)
    assert page.texts("#count, #unsaved") == ["1 of 3 reviewed", ""]
    assert page.texts("#spans [aria-pressed=true]") == ["Hypothetical 3"]
    page.press("a", Keys.LEFT, Keys.LEFT, "4")
    upload(page, early)
    assert [note.spans[1]["status"] for note in read_labelled(download(page, "late.jsonl"))] == [
        "negated",
        "hypothetical",
    ]

    note = json.loads(early.read_text().splitlines()[0])
    for content, problem in [
        ([note | {"text": "Another note."}], "not one of this page's notes"),
        ([note | {"spans": [{"start": 0, "end": 99, "label": "LVEF"}]}], "damaged marks"),
        ("id,text", "not a labelled note"),
    ]:
        assert problem in upload(page, save("other.jsonl", content))
    assert page.texts("#count") == ["2 of 3 reviewed"]


@pytest.mark.parametrize("width", [500, 800, 1400])
def test_the_note_and_its_buttons_are_in_view_together(editor, width):
    page = editor("A line of the note.\n" * 300 + "x" * 500 + "\nLVEF 25%.\n" + "More.\n" * 300)
    page.resize(width, 800)
    page.driver.refresh()
    is_on_top = """
        const element = document.querySelector(arguments[0]), box = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(box.x + 4, box.y + box.height / 2))"""
    assert all(
        page.run(is_on_top, each) for each in ("#accept", "#note .chosen", "#spans [aria-pressed=true]")
    )
    assert not page.scrolls_sideways()


def test_the_whole_loop(browser, cli, save):
    def export(name, first):
        notes = [
            f"Bed {i}, sats 9{i % 10}%. Zorbex {20 + i * 7 % 45}%. Plan: review."
            for i in range(first, first + 16)
        ]
        save(
            name, [{"id": f"n{i}", "patient_id": f"{name}{i}", "text": text} for i, text in enumerate(notes)]
        )

    def review(name):
        page = browser.open("review.html")
        for _ in range(16):
            value = page.texts("#note u")[1]
            mark(page, "Zorbex", "e")
            mark(page, value, "n")
            page.press("a")
        assert page.texts("#count") == ["16 of 16 reviewed"]
        download(page, name)

    export("january.jsonl", 0), export("february.jsonl", 16)
    cli("sample january.jsonl -o review.html")
    review("training.jsonl")
    assert cli("adapt training.jsonl -o my_model").code == 0
    assert (
        "16 of these 16 notes were training notes of my_model"
        in cli("evaluate training.jsonl --model my_model").out
    )

    cli("sample january.jsonl february.jsonl --exclude training.jsonl -o review.html")
    review("check.jsonl")
    run = cli("evaluate check.jsonl --compare my_model -o report.html --json")
    difference = json.loads(run.out)["at_most_40"]["difference"]["sensitivity"]
    assert difference["estimate"] == 100
    assert difference["low"] > 0
    report = browser.open("report.html")
    assert report.texts(".caution") == []
    assert any(row.startswith("Sensitivity0.0 (0.0 to") and "+100.0 (+" in row for row in report.texts("tr"))
    report.resize(500)
    assert not report.scrolls_sideways()
