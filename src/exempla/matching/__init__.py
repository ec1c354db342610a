"""How alike two photos are."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, Self

from exempla.arrays import Floats, Ints, Mask
from exempla.errors import UsageError
from exempla.features import Extractor

MATCHERS = ("auto", "semd", "kemd", "aemd")


class Pictures(Protocol):
    """What a matcher needs of the index. `index.shelf.Shelf` has the details."""

    def __len__(self) -> int: ...
    def subset(self, pictures: Ints) -> Self: ...
    def joined(self, other: Self) -> Self: ...
    def turned(self, pictures: Ints, turns: Ints) -> Self: ...
    def values(self, extractor: Extractor, pictures: Ints) -> list[bytes]: ...
    def table(self, extractor: Extractor, dtype: Any = None) -> Any: ...
    def derive(self, extractors: Sequence[Extractor], pictures: Ints) -> None: ...
    def are_reversed(self, pairs: Ints) -> Mask: ...
    def between(
        self,
        key: str,
        pairs: Ints,
        extractors: Sequence[Extractor],
        load: Callable[..., Any],
        measure: Callable[[Any, Any], Any],
        width: int = 1,
    ) -> Floats: ...


class Links(NamedTuple):
    pairs: Ints  # Two positions a row.
    odds: Floats  # The log odds that the two show one scene.


class Ranking(NamedTuple):
    positions: Ints  # The best match first.
    scores: Floats  # From 0 to 1.
    odds: Floats


class Matcher(Protocol):
    name: str
    embedder: Extractor | None  # Needed of every photo when it is decoded.
    derived: Extractor  # Computed from thumbnails when it is wanted.

    def links(self, pictures: Pictures) -> Links:
        """The pairs that could be one scene, a bounded number for each picture."""

    def odds(self, pictures: Pictures, pairs: Ints) -> Floats:
        """For more pairs, judged each by itself."""

    def ranking(self, query: Pictures, pictures: Pictures, top: int) -> Ranking: ...

    def dissimilarities(self, pictures: Pictures) -> Floats:
        """All pairs, for evaluation."""


def matcher_named(matcher: str | Matcher, **settings: Any) -> Matcher:
    if not isinstance(matcher, str):
        return matcher
    if matcher not in MATCHERS:
        raise UsageError(f"The matcher must be one of {', '.join(MATCHERS)}, not {matcher!r}.")
    if matcher == "auto":
        from exempla.matching.auto import Auto

        return Auto()
    from exempla.matching.paper import Aemd, Kemd, Semd

    kinds: dict[str, Callable[..., Matcher]] = {"semd": Semd, "kemd": Kemd, "aemd": Aemd}
    return kinds[matcher](**settings)
