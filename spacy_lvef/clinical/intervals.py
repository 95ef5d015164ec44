"""Lengths of time that clinical practice sets, in days."""

USUAL_STAY = 30  # few stays in hospital are longer
LONGEST_STAY = 180
ONE_EPISODE = 90  # an illness and the tests that follow it
MISDATED_BY = 7  # a quote often gives the day on which its study was ordered or signed
