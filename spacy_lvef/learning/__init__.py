"""MIRA, Viterbi, BIO tags, weights and calibration, for any domain."""
