from concurrent.futures import ThreadPoolExecutor

import spacy_lvef
from spacy_lvef.text.search import Openings


def test_openings_are_found_at_word_starts_and_signs():
    openings = Openings(["echo ", "ech", "0 y", "#"])
    text = "Echo é 2 yrs #check, techo echoes\ud800echo"
    assert openings.find(text) == [(0, 0), (0, 1), (7, 2), (13, 3), (27, 1), (34, 0), (34, 1)]


def test_threads_can_extract_at_once():
    notes = ["Nothing of note. " * 500 + "Echo 3/14/2021: LVEF 35%."] * 200
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: list(spacy_lvef.extract(notes)), range(8)))
    assert {result.summary.current.date for run in runs for result in run} == {"3/14/2021"}
