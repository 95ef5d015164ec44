"""One note: its numbers, grades, dates and summary, and the extractor that gives them."""
