"""Photos that are loaded once, and then answer any number of questions."""

import os
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self, TypedDict, Unpack

import numpy as np

from exempla._base.arrays import Floats, Ints
from exempla._base.errors import ExemplaError, UsageError
from exempla._base.meter import Watcher
from exempla._base.progress import Progress
from exempla.collection import Collection
from exempla.collection.annotations import Annotations, values_of
from exempla.collection.executors import workers_of
from exempla.collection.feature_cache import FeatureCache, VanishedError
from exempla.collection.folders import folder_labels
from exempla.collection.given_vectors import Embeddings, collect_with_vectors, rows_of
from exempla.collection.inputs import Listed, Source, Sources, listed
from exempla.collection.intake import collect
from exempla.collection.scope import When, scope_of
from exempla.collection.usual import USUALLY, usual_extractors
from exempla.decisions import Decisions
from exempla.decisions.log import DecisionLog
from exempla.features import Embedder, Extractor, embedder_named
from exempla.features.dinov2 import Dinov2
from exempla.index import Index
from exempla.matching import Matcher
from exempla.matching.texts import USUAL_WEIGHT
from exempla.photos.photo import Photo
from exempla.results.audit import Audit
from exempla.results.duplicates import Duplicates
from exempla.results.found import Found
from exempla.results.matches import Matches
from exempla.results.scenes import Scenes
from exempla.results.split import Split
from exempla.results.summary import Summary
from exempla.tasks.auditing import audit
from exempla.tasks.auditing.splitting import USUAL_SHARES, check_shares, group_ids, split
from exempla.tasks.checks import check_find, check_scenes, check_summary
from exempla.tasks.choices import Choices, chosen
from exempla.tasks.data_frame import data_frame_of
from exempla.tasks.duplicates import find_duplicates
from exempla.tasks.find import embed_for, find
from exempla.tasks.matching_part import matching_part
from exempla.tasks.per_folder import summarize_each_folder
from exempla.tasks.scenes import group_scenes
from exempla.tasks.search import search
from exempla.tasks.snapshot import Snapshot
from exempla.tasks.summarize import summarize
from exempla.tasks.with_texts import with_texts_of

type Features = str | Path | Embedder | Literal[False] | None
type _Folder = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """What `Library` and every function on photos take."""

    exclude: str | Sequence[str] | None  # Globs for the names or path endings to leave out.
    since: When  # By capture date: a `date`, a `datetime`, or text such as "2026-07".
    until: When  # Included.
    kind: str | Sequence[str] | None  # "photo", "screenshot", "document", "blank" or "smear".
    download: bool  # Also read OneDrive's and iCloud's online-only files, which downloads them.
    executor: Any  # A `concurrent.futures.Executor`, a Dask client, or a scheduler's address.
    progress: bool | Progress  # On standard error, or a function of activity, done and total.
    index: Index | _Folder | None  # Where features are kept. By default the user's own index.
    decisions: Decisions | _Folder | bool | None  # By default the user's own. None for none.


class Library:
    """Photos that are loaded once, and then answer any number of questions.

    Parameters
    ----------
    sources
        A folder, file or URL, or any number of those, PIL images and arrays.
    features
        What `vectors` and summaries go by: "dinov2" (the default), "color", the path of an ONNX
        model, or an `Embedder`. With False there are no vectors, and no model is needed to load.
    embeddings
        Your own vectors in place of features: an array or a .npy file, with a row for each photo in
        the order listed. They are compared by Euclidean distance.
    extractors
        What else to compute while each photo is decoded, by default its quality and structure. A
        feature that is not among them is computed when it is needed, which takes another decode.
    most_new
        For a quick first look: of the files that the index lacks, read only so many. `unread`
        counts the others, and `refresh` takes them in.
    **options
        `exclude`, `since`, `until`, `kind`, `download`, `executor`, `progress`, `index` and
        `decisions`: see `Options`.

    Raises
    ------
    ExemplaError
        If there is no photo. An unreadable one is no error, and is listed in `skipped`.

    Examples
    --------
    >>> from PIL import Image
    >>> images = [Image.new("RGB", (8, 8), (level, 0, 0)) for level in (20, 30, 40, 240)]
    >>> library = Library(images, features="color", decisions=None)
    >>> library.vectors.shape
    (4, 9)
    >>> [photo.index for photo in library.summarize(k=2).exemplars]
    [1, 3]
    """

    def __init__(
        self,
        sources: Sources,
        *,
        features: Features = None,
        embeddings: Embeddings | None = None,
        extractors: Sequence[Extractor] = USUALLY,
        most_new: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"There is no option {min(unknown)!r}.")
        if features and embeddings is not None:
            raise UsageError("Give features or embeddings, not both.")
        index, decisions = options.get("index"), options.get("decisions", True)
        self.index = index if isinstance(index, Index) else Index(index)
        self.decisions = _decisions_of(decisions)
        self.decision_log()  # If they cannot be read, say so before the long work.
        self._scope = scope_of(**_among(options, "exclude", "since", "until", "kind", "download"))
        self._watcher, self._loading = Watcher(options.get("progress", True)), threading.RLock()
        rows = None if embeddings is None else rows_of(embeddings)
        self._embedder = (
            embedder_named(features) if features is not False and rows is None else None
        )
        with self._watcher.showing(), ExitStack() as stack:
            workers = stack.enter_context(workers_of(options.get("executor"), self._watcher))
            usual = usual_extractors(self._embedder, extractors)
            self._cache = FeatureCache(self.index, usual, workers, self._watcher)
            self._load(listed(sources), rows, most_new)
            self._disconnect = weakref.finalize(self, stack.pop_all().close)

    def __len__(self) -> int:
        return len(self.snapshot.collection.photos)

    def __repr__(self) -> str:
        return f"<Library of {len(self):,}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Leave the scheduler, if `executor` was its address. Nothing else stays open."""
        self._disconnect()

    @property
    def photos(self) -> list[Photo]:
        """In the order of the inputs, and those of folders by path."""
        return sorted(self.snapshot.collection.photos, key=lambda photo: photo.index)

    @property
    def skipped(self) -> tuple[tuple[str, str], ...]:
        """The path and the reason for each file that could not be read."""
        return self.snapshot.collection.skipped

    @property
    def unread(self) -> int:
        """How many files `most_new` has left for later."""
        return self.snapshot.collection.unread

    @property
    def vectors(self) -> Floats:
        """(n_photos, n_features) float32, with a row for each of `photos`."""
        snapshot = self.snapshot
        return np.asarray(snapshot.vectors[snapshot.input_order])

    def to_dataframe(self) -> Any:
        """A pandas table with a row for each of `photos`: its path, date, place and size."""
        return data_frame_of(self.snapshot)

    def extract(self, extractor: Extractor) -> Any:
        """Any feature, such as a second embedder's vectors, with a row for each of `photos`.

        It is kept in the index, and no other feature is computed again.
        """

        def rows(now: Snapshot) -> Any:
            # With the caller's vectors, a photo counts even if it cannot be read.
            if unread := set(now.collection.skipped) - set(self.skipped):
                raise ExemplaError("Cannot read {}: {}.".format(*min(unread)))
            return now.collection.features.table(extractor)[now.input_order]

        return self.answer(rows)

    def add(self, sources: Sources, *, embeddings: Embeddings | None = None) -> None:
        """Take in more photos, with their `embeddings` if the library has such, and `refresh`."""
        with self._watcher.showing(), self._loading:
            rows = self._rows
            if (rows is None) != (embeddings is None):
                raise UsageError("Give embeddings for all of a library's photos, or for none.")
            if rows is not None:
                if (more := rows_of(embeddings)).shape[1] != rows.shape[1]:
                    raise UsageError(f"The library's embeddings have {rows.shape[1]} numbers each.")
                rows = np.concatenate([rows, more])
            self._load([*self._sources, *listed(sources)], rows)

    def refresh(self, most_new: int | None = None) -> None:
        """Look at the sources again: read the new and changed files, and drop the deleted."""
        with self._watcher.showing(), self._loading:
            self._load(self._sources, self._rows, most_new)

    def summarize(
        self,
        k: int = 20,
        *,
        method: str = "fsap",
        keep: Choices = (),
        never: Choices = (),
        order: str = "size",
        about: str | None = None,
        texts: Annotations | None = None,
        text_weight: float = USUAL_WEIGHT,
        per_folder: bool = False,
    ) -> Summary:
        """Pick the `k` photos that best stand for all, and group the others under them.

        Screenshots, documents, blank frames and smears are `set_aside`, unless they are most of
        the pictures, or the library was chosen by `kind`.

        Parameters
        ----------
        k
            With fewer distinct pictures, all are returned, and `notes` says so.
        method
            "fsap", "ap" (exact affinity propagation) or "kcenters".
        keep, never
            Photos that are already chosen, which count towards `k`, and photos that must not be.
            Give paths, folders, or positions among the inputs.
        order
            Of the groups: "size" or "time".
        about
            Words, as for `find`. Only the photos that match count, each by how well it does.
        texts
            A title or caption for each photo, so that photos also part by what they are called: a
            list in the order of the sources, a dictionary by path, or a CSV file with the columns
            `path` and `text`. It needs no model.
        text_weight
            From 0, for the look alone, to 1, for the texts alone.
        per_folder
            Pick `k` for each folder, as if it were alone. Exports keep the folders.
        """
        check_summary(k, method, order, about, text_weight)
        log = self.decision_log()

        def question(now: Snapshot) -> Summary:
            whole = now.collection
            kept, barred = chosen(whole.photos, keep, "keep"), chosen(whole.photos, never, "never")
            asked = Snapshot(self._matching(now, about, kept)) if about else now
            if texts is not None and text_weight:
                given = values_of(texts, "text", whole, self._sources, self._scope)
                asked = with_texts_of(
                    asked, dict(zip(whole.photos, given, strict=True)), text_weight
                )
            one = partial(
                summarize, log=log, k=k, method=method, keep=kept, never=barred, order=order
            )
            return summarize_each_folder(asked, one) if per_folder else one(asked)

        return self.answer(question, needs_pixels=False)

    def group_scenes(
        self,
        *,
        matcher: str | Matcher = "auto",
        strictness: float = 0.5,
        order: str = "size",
        about: str | None = None,
    ) -> Scenes:
        """Group the photos of one scene, and lead each group with its best shot.

        Parameters
        ----------
        matcher
            "auto", or with no download "semd", "kemd", "aemd", or `Semd(alpha, beta, a)`.
        strictness
            From 0 to 1. The higher, the more alike a scene's photos must be.
        order
            Of the groups: "size" or "time".
        about
            Words, as for `find`. Only the photos that match are grouped.
        """
        check_scenes(strictness, order, about)
        log = self.decision_log()

        def question(now: Snapshot) -> Scenes:
            asked = Snapshot(self._matching(now, about)) if about else now
            return group_scenes(asked, log, matcher, strictness, order)

        return self.answer(question)

    def duplicates(self, *, edits: bool = False) -> Duplicates:
        """Find the files that repeat another's picture: identical, resized or saved again.

        Nothing is deleted.

        Parameters
        ----------
        edits
            Also find cropped, flipped, squashed, grey and brightened versions, which are never
            among the result's `copies`. Only this needs the model.
        """
        log = self.decision_log()
        return self.answer(lambda now: find_duplicates(now, log, edits))

    def search(self, query: Source, top: int = 10, *, matcher: str | Matcher = "auto") -> Matches:
        """The `top` photos that best match `query`, which is a path, a PIL image or an array.

        The query may be in the library or not, and is never its own match. `matcher` is as for
        `group_scenes`.
        """
        return self.answer(lambda now: search(now, query, top, matcher))

    def find(self, words: str, top: int = 10, *, most_new: int | None = None) -> Found:
        """The `top` photos that best match `words`, which may be in any common language.

        Copies and the takes of a scene count once. The first use downloads a model of 1.5 GB, and
        each photo is described by it once, for the index.

        Parameters
        ----------
        most_new
            For a quick first answer: describe only so many more photos, the likeliest to match.
            The result's `waiting` counts the others.
        """
        check_find(words, top)
        log = self.decision_log()

        def question(now: Snapshot) -> Found:
            embed_for(now, words, most_new)
            return find(now, log, words, top)

        return self.answer(question)

    def audit(self, labels: Annotations | None = None, *, against: Sources | None = None) -> Audit:
        """Find a data set's leaks, duplicates, wrong labels, outliers and bad files.

        With `embeddings` no photo is opened, unless for leaks.

        Parameters
        ----------
        labels
            By default the subfolders' names. Or a list in the order of the sources, a dictionary by
            path, or a CSV file with the columns `path` and `label`.
        against
            The photos of another split. Those that repeat one of this library's are the leaks.
        """

        def question(now: Snapshot) -> Audit:
            names = self._labels(now, labels)
            if against is None:
                return audit(now, names)
            cache = replace(self._cache, usual=usual_extractors(Dinov2(), ()))
            others = collect(listed(against), self._scope, cache, Dinov2())
            return audit(now, names, (self._read_snapshot(), others))

        return self.answer(question, needs_pixels=False)

    def group_ids(self) -> Ints:
        """A number for each of `photos`, which those of one scene, copies and edits share.

        It is the `groups` of scikit-learn's `GroupKFold` and the like.
        """

        def question(now: Snapshot) -> Ints:
            return group_ids(now, self._read_snapshot(), self.decision_log())[now.input_order]

        return self.answer(question, needs_pixels=False)

    def split(
        self, labels: Annotations | None = None, *, shares: Sequence[float] = USUAL_SHARES
    ) -> Split:
        """Deal the photos into train, validation and test, with no scene or copy on two sides.

        Each label is dealt by the three `shares`, as far as its scenes allow. `labels` is as for
        `audit`.
        """
        check_shares(shares)

        def question(now: Snapshot) -> Split:
            names = self._labels(now, labels)
            return split(
                now, names, group_ids(now, self._read_snapshot(), self.decision_log()), shares
            )

        return self.answer(question, needs_pixels=False)

    def decision_log(self) -> DecisionLog:
        """The user's decisions as they are now. Each question reads them anew."""
        return self.decisions.read() if self.decisions else DecisionLog()

    def answer[Answer](
        self, question: Callable[[Snapshot], Answer], *, needs_pixels: bool = True
    ) -> Answer:
        """Put a question to the photos as they are now. All jobs, the server's too, come here.

        If it needs a photo that has vanished, it is put again to the photos that are left.
        """
        with self._watcher.showing():
            before = self.snapshot
            try:
                return question(self._read_snapshot() if needs_pixels else before)
            except VanishedError:
                with self._loading:
                    if self.snapshot is before:
                        self.refresh()
            return question(self._read_snapshot() if needs_pixels else self.snapshot)

    def _matching(self, now: Snapshot, words: str, also: Sequence[int] = ()) -> Collection:
        """With the caller's vectors, `now` has photos that were never read."""
        read = now if now.collection.is_read else self._read_snapshot()
        embed_for(read, words)
        by_index = np.full(len(read.collection.inputs), -np.inf)
        by_index[read.collection.indices] = read.word_index().log_odds(words)
        return matching_part(now.collection, words, by_index[now.collection.indices], also)

    def _labels(self, now: Snapshot, labels: Annotations | None) -> list[str]:
        if labels is None:
            return folder_labels(now.collection.photos)
        return values_of(labels, "label", now.collection, self._sources, self._scope)

    def _load(
        self, sources: list[Listed], rows: Floats | None, most_new: int | None = None
    ) -> None:
        """Nothing changes if it fails, and a question that is under way keeps its snapshot."""
        if rows is None:
            scope = replace(self._scope, most_new=most_new)
            collection = collect(sources, scope, self._cache, self._embedder)
        else:
            collection = collect_with_vectors(sources, self._scope, self._cache, rows)
        self.snapshot, self._sources, self._rows = Snapshot(collection), sources, rows
        self._read = self.snapshot if collection.is_read else None

    def _read_snapshot(self) -> Snapshot:
        """With the caller's vectors, photos are read only once a question needs their pixels."""
        if read := self._read:  # A question does not wait for a refresh that is under way.
            return read
        with self._loading:
            if not self._read:
                photos = collect(self._sources, self._scope, self._cache, None, as_listed=True)
                self._read = Snapshot(photos)
            return self._read


def _among(options: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: options[name] for name in names if name in options}


def _decisions_of(given: Decisions | _Folder | bool | None) -> Decisions | None:
    if given is None or given is False:
        return None
    return given if isinstance(given, Decisions) else Decisions(None if given is True else given)
