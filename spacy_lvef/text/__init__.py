"""A stored note as plain text, its structure, its windows and their tokens. No cardiology."""
