"""Results as JSON documents."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from exempla.photos.files import Skipped
from exempla.results.audit import Audit, Finding
from exempla.results.duplicates import CopyGroup, Duplicates
from exempla.results.event import Event
from exempla.results.found import Found
from exempla.results.group import Group
from exempla.results.grouping import Grouping, Stats
from exempla.results.matches import Matches, Ranking


def document(skipped: Iterable[Skipped], stats: Stats, **result: Any) -> dict[str, Any]:
    """A result's own keys, then those that all share."""
    return result | {"skipped": [entry._asdict() for entry in skipped], "stats": asdict(stats)}


def result_document(result: Grouping) -> dict[str, Any]:
    own: dict[str, Any]
    if isinstance(result, Ranking):
        matches = [
            {"path": str(match.photo), "score": match.score, "confident": match.confident}
            for match in result.matches
        ]
        own = {"matches": matches, "confident": result.confident}
        if isinstance(result, Matches):
            own = {"query": str(result.query), **own}
        elif isinstance(result, Found):
            for match, group in zip(matches, result.groups, strict=True):
                match["members"] = list(map(str, group.members))
            own = {"query": result.words, **own}
    elif isinstance(result, Audit):
        own = _audit(result)
    elif isinstance(result, Duplicates):
        own = {"groups": list(map(_copy_group, result.groups)), "bytes": result.bytes}
    else:
        own = {
            "about": result.about or None,
            "groups": [
                _group(group, result.event_of.get(group.exemplar)) for group in result.groups
            ],
            "picks": list(map(str, result.picks)),
            "set_aside": [
                {"path": str(aside.photo), "reason": aside.reason, "kind": aside.kind}
                for aside in result.set_aside
            ],
            "events": list(map(_event, result.events)),
        }
    return document(result.skipped, result.stats, **own, notes=list(result.notes))


def _audit(audit: Audit) -> dict[str, Any]:
    def listed(findings: Iterable[Finding], *keys: str) -> list[dict[str, Any]]:
        return [
            {key: cells[key] for key in ("path", "label", *keys)}
            for cells in map(Finding.cells, findings)
        ]

    return {
        "leaks": listed(audit.leaks, "kind", "of", "of_label"),
        "shared_scenes": listed(audit.shared_scenes, "of", "of_label"),
        "duplicates": listed(audit.duplicates, "kind", "of"),
        "label_conflicts": listed(audit.label_conflicts, "kind", "of", "of_label"),
        "wrong_labels": listed(audit.wrong_labels, "suggested", "score"),
        "outliers": listed(audit.outliers, "score", "confident"),
        "bad_files": listed(audit.bad_files, "kind", "reason"),
        "classes": [
            {"label": each.label, "size": each.size, "exemplars": list(map(str, each.exemplars))}
            for each in audit.classes
        ],
        "confusions": [
            {"label": each.label, "other": each.other, "share": each.share}
            for each in audit.confusions
        ],
    }


def _copy_group(group: CopyGroup) -> dict[str, Any]:
    copies = [
        {"path": str(copy), "kind": group.duplication(copy), "bytes": group.bytes[copy]}
        for copy in group.copies
    ]
    return {"original": str(group.original), "copies": copies}


def _event(event: Event) -> dict[str, Any]:
    latitude, longitude = event.place or (None, None)
    return {
        "event": event.number,
        "start": event.start.isoformat(),
        "end": event.end.isoformat(),
        "place": event.town or None,
        "latitude": latitude,
        "longitude": longitude,
        "members": list(map(str, event.photos)),
    }


def _group(group: Group, event: Event | None) -> dict[str, Any]:
    why = {"reason": group.reason, "related": list(map(str, group.related))} if group.reason else {}
    return {
        "exemplar": str(group.exemplar),
        "members": list(map(str, group.members)),
        **(why or {"distances": [round(distance, 6) for distance in group.distances]}),
        **({"folder": group.folder} if group.folder else {}),
        "taken": group.exemplar.taken and group.exemplar.taken.isoformat(),
        "taken_from": group.exemplar.taken_from,
        "event": event and event.number,
        "place": (event and event.town) or None,
        "kinds": {str(photo): kind for photo, kind in group.kinds.items()},
        "duplicates": [
            {"path": str(copy), "of": str(original), "kind": group.duplication(copy)}
            for copy, original in group.copies.items()
        ],
        "truncated": [str(photo) for photo in group.members if photo.truncated],
        "companions": {
            str(photo): list(photo.companions) for photo in group.members if photo.companions
        },
    }
