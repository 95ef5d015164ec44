"""What a user can set on the learner."""

from dataclasses import dataclass

MIN_PATIENTS = 5  # whose notes must have a word before it is learnt


@dataclass(frozen=True, kw_only=True)
class MiraSettings:
    passes: int = 10
    cap: float = 1.0  # the largest step
    margin: float = 1.0  # 0 is the paper's rule: learn only from wrong predictions
    average: bool = True
    seed: int = 0
