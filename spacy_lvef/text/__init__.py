"""Windows, tokens, and the regex rules with their lexicon. No spaCy."""
