"""Adapting a model to a site's notes, by the paper's methods."""
