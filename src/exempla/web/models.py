"""What the API takes and gives."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from exempla import __version__
from exempla.decisions.log import Action
from exempla.web.limits import MOST_ITEMS, MOST_PICKS, MOST_WIDTH

Id = Annotated[
    str, Field(pattern="^[0-9a-f]{64}$", description="The SHA-256 of the photo's file, in hex.")
]
Position = Annotated[int, Field(ge=0, lt=MOST_ITEMS)]


class Problem(BaseModel):
    detail: str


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


class Choosing(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    k: int = Field(20, ge=1, le=MOST_PICKS)
    relevance: float = Field(
        0, ge=0, le=1, description="How far to favour the first items. At 1 they are the page."
    )


class ByPosition(Choosing):
    already_shown: list[Position] = Field(
        [], max_length=MOST_ITEMS, description="Positions that earlier pages showed."
    )


class IdsRequest(Choosing):
    ids: list[Id] = Field(min_length=1, max_length=MOST_ITEMS, description="The best first.")
    already_shown: list[Id] = Field([], max_length=MOST_ITEMS)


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
    files: list[str] = Field([], description="In a group, every path if identical files share it.")


class Group(BaseModel):
    size: int
    photos: list[Photo] = Field(description="The exemplar or best shot first. A list has five.")
    reason: str = ""
    about: str = ""


class Overview(BaseModel):
    size: int
    groups: list[Group] = Field(description="Empty if the photos are few enough to list.")
    photos: list[Photo]
    set_aside: Group | None = Field(description="What is no photo. Any of its ids opens it.")
    is_set_aside: bool = Field(description="Whether the path has opened what is set aside.")
    notes: list[str]


class Scenes(BaseModel):
    count: int
    scenes: list[Group]


class Scene(Group):
    number: int
    count: int
    previous: Id | None
    next: Id | None
    related: list[Photo] = Field(description="The best shots of scenes that may be the same.")


class Match(Photo):
    score: float
    confident: bool


class Matches(BaseModel):
    matches: list[Match]


class Decision(BaseModel):
    action: Action
    id: Id
    other: Id | None = Field(None, description="For a merge, a photo of the other scene.")


class Undone(BaseModel):
    undone: Decision | None
