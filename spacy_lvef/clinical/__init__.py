"""From tagged spans to measurements and the note's summary. No spaCy."""
