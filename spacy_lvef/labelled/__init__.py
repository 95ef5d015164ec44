"""Labelled notes: drawing and reviewing them, reading their files, and scoring a model against them."""
