"""How alike two photos are.

Pictures go by their positions in a `Pictures`, and `pairs` is an (n_pairs, 2) array of those.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, Self

from exempla._base.arrays import Floats, Ints, Mask
from exempla._base.errors import UsageError
from exempla.features import Embedder, Extractor

MATCHERS = ("auto", "semd", "kemd", "aemd")


class PairMeasure(NamedTuple):
    """A few numbers that are computed from two pictures' features, and kept in the index."""

    key: str  # As an extractor's.
    inputs: Sequence[Extractor]
    load: Callable[..., Any]  # From one picture's value of each input, to what `compare` takes.
    compare: Callable[[Any, Any], Any]
    width: int = 1  # How many numbers `compare` gives.


class Pictures(Protocol):
    """Numbered pictures with features. `collection.photo_features` documents each method."""

    def __len__(self) -> int: ...
    def subset(self, pictures: Ints) -> Self: ...
    def joined(self, other: Self) -> Self: ...
    def rotated(self, pictures: Ints, degrees: Ints) -> Self: ...
    def compute(self, extractors: Sequence[Extractor], pictures: Ints | None = None) -> None: ...
    def values(self, extractor: Extractor, pictures: Ints) -> list[bytes]: ...
    def table(self, extractor: Extractor) -> Any: ...
    def measure_pairs(self, measure: PairMeasure, pairs: Ints) -> Floats: ...
    def are_reversed(self, pairs: Ints) -> Mask: ...


class Links(NamedTuple):
    pairs: Ints
    log_odds: Floats  # (n_pairs,): that the two show one scene.


class Ranking(NamedTuple):
    """Each array is (n_matches,), the best match first."""

    positions: Ints
    scores: Floats  # From 0 to 1.
    log_odds: Floats  # That it shows the query's scene.


class Matcher(Protocol):
    name: str
    settings: str  # With the name, all that sets its answers apart from another matcher's.
    embedder: Embedder | None  # Needed of every photo, so it is computed as the photo is decoded.
    local_features: Extractor  # Computed from a photo's thumbnail once a pair needs it.

    def __hash__(self) -> int: ...

    def links(self, pictures: Pictures) -> Links:
        """The pairs that could be one scene, a bounded number for each picture."""

    def log_odds(self, pictures: Pictures, pairs: Ints, *, quick: bool = False) -> Floats:
        """(n_pairs,): that each pair shows one scene, judged by its two pictures alone.

        If `quick`, a lower bound will do.
        """

    def ranking(self, query: Pictures, pictures: Pictures, top: int) -> Ranking:
        """The `top` pictures that best match the one picture of `query`."""

    def dissimilarities(self, pictures: Pictures) -> Floats:
        """(n_pictures, n_pictures), for evaluation."""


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
