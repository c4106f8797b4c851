"""Builders for `cslt build`: a whole simulator, which needs PyTorch, and the offsets of its confusion costs."""

from pydantic import Field, PositiveInt

from cslt.training.recipes import Settings


class GroupSettings(Settings):
    """Recognisers whose errors are counted together."""

    pairs: list[str] = Field(min_length=1)
    profile: str | None = None  # the profile to fit on them, with any other groups that name it
    every: PositiveInt = 1  # the ranker learns from each nth sentence
