"""Features, Viterbi and marginals, MIRA, adaptation and weights. No spaCy, no cardiology."""
