"""The formats of labelled files. Each gives drafts, which `labelled_files` checks."""
