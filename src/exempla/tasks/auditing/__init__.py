"""Find what is wrong with a data set. Each file here is one check, or the split."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from exempla._base.arrays import Ints, Mask, all_indices, indices_where
from exempla.collection import Collection
from exempla.collection.folders import folder_labels
from exempla.collection.selection import undated_note
from exempla.quality.kinds import KINDS, REASONS
from exempla.results.audit import Audit, Confusion, Finding, LabelClass, Labelled
from exempla.tasks.auditing import twins
from exempla.tasks.auditing.classes import class_exemplars, confusions
from exempla.tasks.auditing.outliers import remoteness
from exempla.tasks.auditing.votes import neighbours_of, vote
from exempla.tasks.result_fields import shared_fields
from exempla.tasks.roll import Roll
from exempla.tasks.snapshot import Snapshot

_SHOWN = 4  # Neighbours, as evidence.
_SPOILT = ("blank", "smear")
_OUTLIER = 2.5  # Isolation.
# A photo this isolated belongs to no class, unless its neighbours agree this much on one.
_FOREIGN, _AGREEMENT = (2, 4), (0.8, 1)
_RANKED_SHARE, _RANKED = 0.12, (10, 1000)  # The outliers that are listed, confident or not.
_UNREAD = (
    "With embeddings no photo was opened, so bad files and unequal copies were not looked for."
)


def audit(
    snapshot: Snapshot, labels: list[str], against: tuple[Snapshot, Collection] | None = None
) -> Audit:
    """`labels` has one for each photo, or "". `against` has the photos as read, and the others."""
    collection, auditor = snapshot.collection, _Auditor(snapshot, labels)
    repeats = [*auditor.duplicates(), *(auditor.leaks(*against) if against else ())]

    def of(problem: str) -> tuple[Finding, ...]:
        return tuple(each for each in repeats if each.problem == problem)

    fields = shared_fields(collection, more_inputs=against[1].inputs if against else ())
    fields["notes"] = (*undated_note(collection.undated), *[_UNREAD] * (not collection.is_read))
    unreadable = [*collection.skipped, *(against[1].skipped if against else ())]
    fields["skipped"] = tuple(sorted(set(unreadable)))
    return Audit(
        groups=(),
        leaks=of("leak"),
        shared_scenes=of("shared scene"),
        duplicates=of("duplicate"),
        label_conflicts=of("label conflict"),
        wrong_labels=tuple(auditor.wrong_labels()),
        outliers=tuple(auditor.outliers()),
        bad_files=(
            *auditor.bad_files(),
            *(
                Finding("bad file", path, None, kind="unreadable", reason=reason)
                for path, reason in fields["skipped"]
            ),
        ),
        classes=tuple(auditor.classes()),
        confusions=tuple(auditor.confusions()),
        **fields,
    )


class _Auditor:
    """Photos go by their positions. A label's number is its place in `_names`, and -1 is none."""

    def __init__(self, snapshot: Snapshot, labels: list[str]) -> None:
        self._snapshot, self._photos, self._labels = snapshot, snapshot.collection.photos, labels
        self._names = sorted(set(labels) - {""})
        number_of = {"": -1} | {name: number for number, name in enumerate(self._names)}
        self._numbers = numbers = np.array([number_of[label] for label in labels], np.int32)
        original_of = snapshot.originals()
        self._is_original = original_of == all_indices(len(labels))
        self._kinds = Roll(snapshot.collection, original_of, with_model=snapshot.has_dinov2).kinds
        self._is_spoilt = np.isin(self._kinds, list(map(KINDS.index, _SPOILT)))

        snapshot.collection.cache.progress("Finding neighbours")
        self._neighbours = neighbours_of(snapshot.vectors, original_of)
        self._votes = votes = vote(self._neighbours, numbers)
        is_misfiled = votes.are_against(numbers)
        classes = np.where(is_misfiled | (numbers < 0), votes.rival, numbers)
        self._remoteness = remoteness(snapshot.vectors, self._neighbours, classes, is_misfiled)
        isolation = self._remoteness.isolation
        needed = np.interp(isolation, _FOREIGN, _AGREEMENT, left=0, right=np.inf)
        self._is_wrong = is_misfiled & ~self._is_spoilt & (votes.rivals_share >= needed)
        self._is_outlier = (isolation > _OUTLIER) & ~self._is_wrong
        self._is_sound: Mask = self._is_original & ~(
            is_misfiled | self._is_outlier | self._is_spoilt
        )

    def leaks(self, read: Snapshot, others: Collection) -> Iterator[Finding]:
        """The others' indices go on from ours, as their thumbnails follow ours."""
        label_of = dict(zip(self._snapshot.collection.indices.tolist(), self._labels, strict=True))
        labels, found = folder_labels(others.photos), twins.leaks(read, others)
        found.sort(key=lambda twin: (twins.KINDS.index(twin.kind), others.photos[twin.photo].index))
        for at, of, kind in found:
            photo, twin = others.photos[at], read.collection.photos[of]
            photo = replace(photo, index=len(self._snapshot.collection.inputs) + photo.index)
            evidence = (Labelled(twin, label_of.get(twin.index, "")),)
            yield Finding(
                "shared scene" if kind == "scene" else "leak",
                str(photo),
                photo,
                labels[at],
                kind,
                evidence,
            )

    def duplicates(self) -> Iterator[Finding]:
        found = twins.duplicates_in(self._snapshot, self._neighbours)
        for at, of, kind in sorted(found, key=lambda twin: self._photos[twin.photo].index):
            differ = len({self._labels[at], self._labels[of]} - {""}) > 1
            problem = "label conflict" if differ else "duplicate"
            yield replace(self._finding(problem, at), kind=kind, evidence=self._labelled([of]))

    def wrong_labels(self) -> Iterator[Finding]:
        votes, wrong = self._votes, indices_where(self._is_wrong)
        margins = votes.rivals_share - votes.own
        # Where the neighbours are of one mind, the photo that lies nearer to them is the surer.
        for at in wrong[np.lexsort((self._remoteness.isolation[wrong], -margins[wrong].round(2)))]:
            suggested, score = self._names[votes.rival[at]], round(float(margins[at]), 2)
            yield replace(
                self._among_neighbours("wrong label", at), suggested=suggested, score=score
            )

    def outliers(self) -> Iterator[Finding]:
        scores, photos = self._remoteness.score, indices_where(self._is_original & ~self._is_spoilt)
        photos = photos[np.argsort(-scores[photos], kind="stable")]
        is_listed = all_indices(len(photos)) < np.clip(_RANKED_SHARE * len(photos), *_RANKED)
        for at in photos[is_listed & (scores[photos] > 0) | self._is_outlier[photos]]:
            score, confident = round(float(scores[at]), 2), bool(self._is_outlier[at])
            yield replace(self._among_neighbours("outlier", at), score=score, confident=confident)

    def bad_files(self) -> Iterator[Finding]:
        is_truncated = np.array([photo.truncated for photo in self._photos])
        for at in sorted(
            indices_where(self._is_spoilt | is_truncated), key=lambda at: self._photos[at].index
        ):
            kind = "truncated" if is_truncated[at] else KINDS[self._kinds[at]]
            reason = REASONS.get(kind, "Truncated: the file ends before the picture does")
            yield replace(self._finding("bad file", at), kind=kind, reason=reason)

    def classes(self) -> Iterator[LabelClass]:
        self._snapshot.collection.cache.progress("Choosing exemplars")
        sizes = np.bincount(1 + self._numbers)[1:].tolist()
        found = class_exemplars(self._snapshot.vectors, self._numbers, self._is_sound)
        for name, size, exemplars in zip(self._names, sizes, found, strict=True):
            yield LabelClass(name, size, tuple(self._photos[at] for at in exemplars))

    def confusions(self) -> Iterator[Confusion]:
        for at, share, other in confusions(self._neighbours.photos, self._numbers, self._is_sound):
            near = self._nearest(at)
            examples = self._labelled([at, *near[self._numbers[near] == other][:_SHOWN]])
            yield Confusion(self._labels[at], self._names[other], round(share, 3), examples)

    def _finding(self, problem: str, at: int) -> Finding:
        return Finding(problem, str(self._photos[at]), self._photos[at], self._labels[at])

    def _among_neighbours(self, problem: str, at: int) -> Finding:
        evidence = self._labelled(self._nearest(at)[:_SHOWN].tolist())
        return replace(self._finding(problem, at), evidence=evidence)

    def _nearest(self, at: int) -> Ints:
        near = self._neighbours.photos[at]
        return np.asarray(near[near >= 0])

    def _labelled(self, photos: list[int]) -> tuple[Labelled, ...]:
        return tuple(Labelled(self._photos[at], self._labels[at]) for at in photos)
