"""Whether a finding tells of a study that is known, and how well it fits."""
