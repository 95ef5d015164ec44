"""Labelled notes, scores, adaptation to a site, and the replication of the paper."""
