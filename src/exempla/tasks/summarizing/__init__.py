"""Summarise any of a collection's photos. Each file here is one step of that."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask, indices_where
from exempla.decisions.log import DecisionLog
from exempla.results.group import Group
from exempla.tasks.roll import Roll
from exempla.tasks.summarizing.candidates import Candidates, one_each
from exempla.tasks.summarizing.decided import apply_decisions
from exempla.tasks.summarizing.membership import Members, groups_in, member_records
from exempla.tasks.summarizing.picking import Care, choose
from exempla.tasks.verdicts import Verdicts

MOST_UNSUMMARISED = 200  # A larger group opens onto exemplars of its own.
_SUBGROUPS, _SUBGROUP_SAMPLE = 24, 1000


class Summarized(NamedTuple):
    groups: list[Members]
    set_aside: Ints
    notes: list[str]  # What to tell the user.


class Summarizer:
    """Photos go by their positions in the collection, and masks are (n_photos,)."""

    def __init__(self, roll: Roll, vectors: Floats) -> None:
        self.roll, self._candidates = roll, Candidates(roll, vectors)
        self.shot_of, self._nothing = self._candidates.shot_of, np.zeros(len(vectors), bool)

    def summarize(
        self,
        k: int,
        log: DecisionLog,
        method: str = "fsap",
        kept: Mask | None = None,
        barred: Mask | None = None,
    ) -> Summarized:
        """`k` groups. `kept` must be exemplars, and `barred` must not."""
        candidates, verdicts = self._candidates, self._verdicts(log)
        kept, barred = (self._nothing if mask is None else mask for mask in (kept, barred))
        question = indices_where(~self._clutter_but(kept)), k, method, kept, barred
        picks = candidates.remembered("picks", lambda: choose(candidates, *question), *question)
        is_aside = self._clutter_but(kept | verdicts.kept & ~barred)
        photos = indices_where(~is_aside)
        picks, notes = apply_decisions(candidates, verdicts, photos, picks, k, kept, barred)
        records = candidates.remembered(
            "groups", lambda: member_records(candidates, photos, picks), photos, picks
        )
        return Summarized(groups_in(records), indices_where(is_aside), notes)

    def draft(self, k: int, log: DecisionLog, size: int) -> Summarized:
        """At once, by look alone. Its groups hold only a sample of about `size` photos."""
        verdicts, unasked = self._verdicts(log), (self._nothing, self._nothing)
        is_aside = self._clutter_but(verdicts.kept)
        sample = indices_where(~self.roll.is_clutter)[:size]
        picks = choose(self._candidates, sample, k, "fsap", *unasked, Care.LOOK)
        photos = np.union1d(
            sample, indices_where(verdicts.kept | (verdicts.cover_turn > 0) & ~is_aside)
        )
        picks, notes = apply_decisions(self._candidates, verdicts, photos, picks, k, *unasked)
        records = member_records(self._candidates, photos, picks)
        return Summarized(groups_in(records), indices_where(is_aside), notes)

    def subgroups(self, groups: list[Members], log: DecisionLog) -> list[list[Members]]:
        """For each group, its own summary, the largest first, or nothing if it is small."""
        large = [np.sort(group.photos) for group in groups if self._is_large(group)]
        if not large:
            return [[] for _ in groups]
        verdicts = self._verdicts(log)
        records = self._candidates.remembered(
            "subgroups",
            lambda: np.concatenate([self._subgroup_records(each, verdicts) for each in large]),
            *(*large, verdicts.kept, verdicts.rejected, verdicts.cover_turn),
        )
        parts = iter(np.split(records, np.cumsum(list(map(len, large)))))
        found = (groups_in(next(parts)) if self._is_large(group) else [] for group in groups)
        return [sorted(each, key=lambda group: -len(group.photos)) for each in found]

    def group(self, found: Members, subgroups: Sequence[Members] = ()) -> Group:
        """As a result shows it."""
        return replace(
            self.group_of(found.photos),
            distances=tuple(found.distances.tolist()),
            previews=tuple(self.roll.collection.photos[at] for at in found.previews.tolist()),
            subgroups=tuple(map(self.group, subgroups)),
        )

    def group_of(self, members: Ints) -> Group:
        """These photos, the exemplar first, with their copies and kinds."""
        photos, originals = self.roll.collection.photos, self.roll.original_of[members]
        originals[originals == originals[0]] = members[0]
        copies = {
            photos[members[at]]: photos[originals[at]] for at in indices_where(originals != members)
        }
        listed = tuple(photos[at] for at in members.tolist())
        return Group(listed, copies, kinds=self.roll.other_kinds(members))

    def _subgroup_records(self, photos: Ints, verdicts: Verdicts) -> Any:
        """Photos are in the order of their digests, so the first are as good as a random sample."""
        unasked = self._nothing, self._nothing
        originals_first = photos[np.argsort(self.roll.original_of[photos] != photos, kind="stable")]
        sample = one_each(originals_first, self.roll.original_of)[:_SUBGROUP_SAMPLE]
        picks = choose(self._candidates, sample, _SUBGROUPS, "fsap", *unasked, Care.MERIT)
        picks, _ = apply_decisions(self._candidates, verdicts, photos, picks, _SUBGROUPS, *unasked)
        return member_records(self._candidates, photos, picks)

    def _is_large(self, group: Members) -> bool:
        """With the caller's vectors, a report has too few thumbnails for a second level."""
        originals = self.roll.original_of[group.photos]
        is_varied = (originals != originals[0]).any()
        return bool(len(originals) > MOST_UNSUMMARISED and is_varied and self._candidates.judge)

    def _clutter_but(self, kept: Mask) -> Mask:
        original_of = self.roll.original_of
        return self.roll.is_clutter & ~np.isin(original_of, original_of[kept])

    def _verdicts(self, log: DecisionLog) -> Verdicts:
        return Verdicts(self.roll.collection, self.roll.original_of, log)
