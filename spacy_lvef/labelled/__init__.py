"""Labelled notes: reading their files, and scoring a model against them."""
