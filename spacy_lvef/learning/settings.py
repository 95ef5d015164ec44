"""What a user can set on the learner."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class MiraSettings:
    passes: int = 10
    cap: float = 1.0  # the largest step
    margin: float = 1.0  # 0 is the paper's rule: learn only from wrong predictions
    average: bool = True
    seed: int = 0
