"""What gathering notes into charts left out or doubted, and how a user is told."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@dataclass
class ChartCounts:
    later: int = 0  # notes after the as-of date
    undated: int = 0  # notes that an as-of date can't place
    misdated: int = 0
    repeated: int = 0
    alike_but_for_zeros: int = 0  # patients
    index_without_notes: int = 0
    index_alike_but_for_zeros: int = 0

    def compare_ids(self, patients: Collection[str], index: Collection[str]) -> None:
        """00123 and 123 may be two people, so they are only counted."""
        unpadded = {patient.lstrip("0") for patient in patients}
        missing = [patient for patient in index if patient not in patients]
        self.alike_but_for_zeros = len(patients) - len(unpadded)
        self.index_without_notes = len(missing)
        self.index_alike_but_for_zeros = sum(patient.lstrip("0") in unpadded for patient in missing)

    def remarks(self) -> Iterator[str]:
        if self.repeated:
            yield f"Left out {counted(self.repeated, 'row')} with the id, date and text of an earlier one."
        if self.later:
            yield f"Left out {counted(self.later, 'note')} written after the as-of date."
        yield from self.doubts()

    def doubts(self) -> Iterator[str]:
        """The remarks on what may be a fault of the export."""
        if self.undated:
            yield f"Left out {counted(self.undated, 'note')} with no date to compare with the as-of date."
        if self.misdated:
            yield (
                f"Took {counted(self.misdated, 'note')} as undated: the date is in the future, and over five"
                " years after the patient's other notes."
            )
        if self.alike_but_for_zeros:
            yield (
                f"Kept {counted(self.alike_but_for_zeros, 'patient')} apart from another whose id differs"
                " only in leading zeros."
            )
        if self.index_without_notes:
            alike = self.index_alike_but_for_zeros
            hint = f" For {alike:,}, an id in the notes differs only in leading zeros." if alike else ""
            yield f"Found no note for {counted(self.index_without_notes, 'patient')} of the index.{hint}"
