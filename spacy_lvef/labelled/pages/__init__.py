"""The page on which notes are reviewed, and the report of a validation."""
