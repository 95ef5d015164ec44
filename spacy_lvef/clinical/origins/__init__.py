"""Where each value of a note comes from: its study's method and date, and its authority in the study."""
