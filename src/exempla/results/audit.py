"""What is wrong with a data set."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from exempla._base.text import counted
from exempla.photos.photo import Photo
from exempla.results.grouping import Grouping

COLUMNS = (
    *("problem", "path", "label", "kind", "of", "of_label"),
    *("suggested", "score", "confident", "reason"),
)


class Labelled(NamedTuple):
    photo: Photo
    label: str  # Empty if it has none.


@dataclass(frozen=True, slots=True)
class Finding:
    problem: str  # The singular of its field in `Audit`, such as "wrong label".
    path: str
    photo: Photo | None  # None if the file cannot be read.
    label: str = ""
    # Of one with a twin: "exact", "near", "edit" or "scene".
    # Of a bad file: "blank", "smear", "truncated" or "unreadable".
    kind: str = ""
    evidence: tuple[Labelled, ...] = ()  # Its twin, or its nearest neighbours.
    suggested: str = ""  # For a wrong label.
    score: float | None = None  # Of a wrong label or an outlier. The higher, the more so.
    confident: bool = True  # The ranking of outliers goes on with some that are not.
    reason: str = ""  # Of a bad file.

    @property
    def of(self) -> Photo | None:
        """The photo that it repeats, if any."""
        return self.evidence[0].photo if self.kind and self.evidence else None

    def cells(self) -> dict[str, str | float | None]:
        """By `COLUMNS`, with None for what it does not have."""
        of, of_label = (str(self.of), self.evidence[0].label) if self.of else ("", "")
        texts = self.problem, self.path, self.label, self.kind, of, of_label, self.suggested
        cells = *(text or None for text in texts), self.score, self.confident, self.reason or None
        return dict(zip(COLUMNS, cells, strict=True))


@dataclass(frozen=True)
class LabelClass:
    label: str
    size: int
    exemplars: tuple[Photo, ...]


@dataclass(frozen=True)
class Confusion:
    """The photos of one class often have neighbours in another."""

    label: str
    other: str
    share: float  # Of the class's neighbours.
    examples: tuple[Labelled, ...]  # The class's photo that lies deepest in the other, then those.


@dataclass(frozen=True, kw_only=True)
class Audit(Grouping):
    kind, noun = "audit", "finding"

    leaks: tuple[Finding, ...]  # Copies, and then edits.
    shared_scenes: tuple[Finding, ...]  # Other views of a scene that is in both splits.
    duplicates: tuple[Finding, ...]  # Under their twin's label.
    label_conflicts: tuple[Finding, ...]  # Duplicates under another label.
    wrong_labels: tuple[Finding, ...]  # The surest first.
    outliers: tuple[Finding, ...]  # The farthest first.
    bad_files: tuple[Finding, ...]
    classes: tuple[LabelClass, ...]
    confusions: tuple[Confusion, ...]  # The greatest first.

    @property
    def findings(self) -> tuple[Finding, ...]:
        """All, in the order of the fields."""
        return (
            *(*self.leaks, *self.shared_scenes, *self.duplicates, *self.label_conflicts),
            *(*self.wrong_labels, *self.outliers, *self.bad_files),
        )

    @property
    def counts(self) -> Counter[str]:
        """Of the confident findings, by problem."""
        return Counter(finding.problem for finding in self.findings if finding.confident)

    @property
    def headline(self) -> str:
        found = ", ".join(counted(count, problem) for problem, count in self.counts.items())
        classes = f" of {counted(len(self.classes), 'class', 'classes')}" if self.classes else ""
        return f"{found or 'No findings'} in {self._photos}{classes}"
