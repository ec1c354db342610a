"""The parameters that several routes take."""

from typing import Annotated, Literal

from fastapi import Path, Query

from exempla.web import models
from exempla.web.limits import MOST_ITEMS, MOST_PICKS

PhotoId = Annotated[models.Id, Path()]
Count = Annotated[int, Query(ge=1, le=MOST_PICKS)]
Strictness = Annotated[float, Query(ge=0, le=1)]
Offset = Annotated[int, Query(ge=0)]
Limit = Annotated[int, Query(ge=1, le=MOST_ITEMS)]
Order = Annotated[Literal["size", "time"], Query()]
Early = Annotated[bool, Query(description="While indexing, answer for the photos done so far.")]
About = Annotated[
    models.Phrase | None, Query(description="Only the photos that match these words.")
]
