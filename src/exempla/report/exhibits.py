"""An audit as groups for a report: each finding with its evidence, and each class."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property

from exempla._base.text import counted, printable
from exempla.photos.photo import Photo
from exempla.results.audit import Audit, Finding, Labelled
from exempla.results.group import Group
from exempla.results.grouping import Grouping

_MOST_SHOWN = 200  # In one section. The tables have all.
_TWINS = {"exact": "Exact copy", "near": "Near copy", "edit": "Edit", "scene": "Same scene"}


@dataclass(frozen=True, kw_only=True, repr=False)
class Exhibit(Group):
    """Its `reason` is the line under its title."""

    section: str
    title: str
    badges: Mapping[Photo, str] = field(hash=False)

    @cached_property
    def files(self) -> dict[Photo, list[Photo]]:
        """Identical files are the evidence, so each is shown."""
        return {photo: [photo] for photo in self.members}


@dataclass(frozen=True, kw_only=True)
class Exhibits(Grouping):
    kind, noun = "audit", "finding"

    told: str

    @property
    def headline(self) -> str:
        return self.told


def exhibits_of(audit: Audit) -> Exhibits:
    shared = {field.name: getattr(audit, field.name) for field in fields(Grouping)}
    shared["groups"] = tuple(_exhibits(audit))
    return Exhibits(**shared, told=audit.headline)


def _exhibits(audit: Audit) -> Iterator[Exhibit]:
    sections: dict[str, Sequence[Finding]] = {
        "Leaks: copies and edits": audit.leaks,
        "Other views of one scene, in both splits": audit.shared_scenes,
        "One picture under two labels": audit.label_conflicts,
        "Likely wrong labels": audit.wrong_labels,
        "Bad files": [each for each in audit.bad_files if each.photo],
        "Duplicates": audit.duplicates,
        "Outliers": [each for each in audit.outliers if each.confident],
    }
    for name, findings in sections.items():
        for each in findings[:_MOST_SHOWN]:
            assert each.photo
            shown = Labelled(each.photo, each.label), *each.evidence
            yield _exhibit(_section(name, len(findings)), *_words_for(each), shown)
    for pair in audit.confusions:
        told = (
            f"{pair.label} and {pair.other}",
            f"{pair.share:.0%} of the neighbours of {pair.label}",
        )
        yield _exhibit(
            _section("Classes that get confused", len(audit.confusions)), *told, pair.examples
        )
    for one in audit.classes[:_MOST_SHOWN]:
        exemplars = [Labelled(photo, "") for photo in one.exemplars]
        yield _exhibit(
            _section("Classes", len(audit.classes)),
            one.label,
            counted(one.size, "photo"),
            exemplars,
        )


def _words_for(finding: Finding) -> tuple[str, str]:
    """A title, and the line under it."""
    filed = f"Filed under {finding.label}" if finding.label else ""
    if twin := finding.of:
        return _TWINS[finding.kind], f"On the right: {twin.name}"
    if finding.suggested:
        return f"{finding.suggested}?", f"{filed}. Below are its nearest."
    return finding.kind.capitalize() or f"Score {finding.score:.1f}", filed


def _section(name: str, count: int) -> str:
    return f"{name} · {count:,}" + f", the first {_MOST_SHOWN} shown" * (count > _MOST_SHOWN)


def _exhibit(section: str, title: str, about: str, shown: Sequence[Labelled]) -> Exhibit:
    badges = {photo: printable(label) for photo, label in shown}
    return Exhibit(
        tuple(badges),
        {},
        reason=printable(about),
        section=section,
        title=printable(title),
        badges=badges,
    )
