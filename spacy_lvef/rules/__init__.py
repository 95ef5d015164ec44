"""The rule language, and the rules as data with their examples."""
