"""What the API takes and gives."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from exempla import __version__
from exempla.decisions.log import Action
from exempla.matching.texts import USUAL_WEIGHT
from exempla.web.limits import MOST_ITEMS, MOST_LETTERS, MOST_PICKS, MOST_WIDTH

Id = Annotated[
    str, Field(pattern="^[0-9a-f]{64}$", description="The SHA-256 of the photo's file, in hex.")
]
Phrase = Annotated[str, Field(max_length=MOST_LETTERS, pattern=r"\S")]
Position = Annotated[int, Field(ge=0, lt=MOST_ITEMS)]


class Problem(BaseModel):
    detail: str


class Words(BaseModel):
    """How far the search by words is."""

    download: str = Field(description="The size of what a request with words would download.")
    activity: str = Field(description="Empty unless it is at work.")
    searched: int
    waiting: int


class Health(BaseModel):
    version: str = __version__
    state: Literal["empty", "indexing", "finding scenes", "ready", "failed"]
    activity: str = ""
    done: int = 0
    total: int | None = None
    error: str = ""
    title: str = ""
    photos: int = 0
    skipped: int = 0
    unread: int = Field(
        default=0, description="While indexing, the files that are still to be read."
    )
    revision: str = Field(
        default="", description="It changes whenever the photos or the decisions do."
    )
    words: Words | None = None


class Choosing(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    k: int = Field(default=20, ge=1, le=MOST_PICKS)
    relevance: float = Field(
        default=0,
        ge=0,
        le=1,
        description="How far to favour the first items. At 1 they are the page.",
    )
    texts: list[Annotated[str, Field(max_length=MOST_LETTERS)]] = Field(
        default=[], description="A title or caption for each item."
    )
    text_weight: float = Field(
        default=USUAL_WEIGHT, ge=0, le=1, description="How much those count."
    )


class ByPosition(Choosing):
    already_shown: list[Position] = Field(
        default=[], max_length=MOST_ITEMS, description="Positions that earlier pages showed."
    )


class IdsRequest(Choosing):
    ids: list[Id] = Field(min_length=1, max_length=MOST_ITEMS, description="The best first.")
    already_shown: list[Id] = Field(default=[], max_length=MOST_ITEMS)


class VectorsRequest(ByPosition):
    vectors: list[Annotated[list[float], Field(min_length=1, max_length=MOST_WIDTH)]] = Field(
        min_length=1, max_length=MOST_ITEMS, description="The best first."
    )


class Pick(BaseModel):
    exemplar: int | str = Field(description="An id if ids were given, or else a position.")
    rank: int = Field(description="The exemplar's position in the request, from 0.")
    members: list[int] | list[str] = Field(description="The exemplar, then the rest by rank.")


class Unread(BaseModel):
    name: str
    reason: str


class Picks(BaseModel):
    groups: list[Pick]
    skipped: list[Unread] = []


class Photo(BaseModel):
    id: Id
    name: str
    path: str
    taken: datetime | None
    verdict: Literal["keep", "reject"] | None
    badge: str = ""
    files: list[str] = Field(
        default=[], description="In a group, every path if identical files share it."
    )
    folder: str
    width: int
    height: int
    bytes: int
    duplicate_of: str | None = Field(description="The path of its original, if it is a copy.")


class Group(BaseModel):
    size: int
    photos: list[Photo] = Field(description="The exemplar or best shot first. A list has five.")
    reason: str = ""
    about: str = ""
    day: str = Field(default="", description="In the order of time, its day with that day's towns.")
    is_reviewed: bool = False


class Overview(BaseModel):
    size: int
    groups: list[Group] = Field(description="Empty if the photos are few enough to list.")
    photos: list[Photo]
    set_aside: int = Field(description="How many pictures are in no group.")
    notes: list[str]


class Photos(BaseModel):
    count: int
    photos: list[Photo]


class Duplicates(BaseModel):
    count: int
    about: str
    groups: list[Group]


class Review(BaseModel):
    count: int = Field(description="Of all scenes.")
    reviewed: int
    unreviewed: Id | None = Field(description="A photo of the next scene that is not reviewed.")


class Scenes(Review):
    scenes: list[Group]


class Scene(Group, Review):
    number: int
    previous: Id | None
    next: Id | None
    related: list[Photo] = Field(description="The best shots of scenes that may be the same.")


class Match(Photo):
    score: float
    confident: bool


class Matches(BaseModel):
    matches: list[Match]
    confident: int = Field(description="How many photos match, also beyond `matches`.")
    query: Photo | None = None


class Found(BaseModel):
    matches: list[Match] = Field(description="One for each scene, the best first.")
    confident: int = Field(description="How many scenes match, also beyond `matches`.")
    waiting: int = Field(description="With `early`, how many photos are not searched yet.")


class View(BaseModel):
    """Whose picks are meant."""

    of: Literal["overview", "scenes"] = "overview"
    k: int = Field(default=20, ge=1, le=MOST_PICKS)
    strictness: float = Field(default=0.5, ge=0, le=1)
    about: Phrase | None = Field(
        default=None, description="Only the photos that match these words."
    )


class Page(View):
    offset: int = Field(default=0, ge=0)
    limit: int = Field(1000, ge=0, le=MOST_ITEMS)


class Decision(BaseModel):
    action: Action
    id: Id
    other: Id | None = Field(default=None, description="For a merge, a photo of the other scene.")


class NewDecision(Decision):
    view: View | None = Field(
        default=None, description="If it would change nothing there, it is not stored."
    )


class Decided(Decision):
    name: str
    is_stored: bool = True
    note: str = Field(default="", description="Why it was not stored, or what else it changed.")


class Undone(BaseModel):
    undone: Decided | None


class Redone(BaseModel):
    redone: Decided | None
