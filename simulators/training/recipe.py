"""What a simulator's recipe may say."""

from pydantic import Field, PositiveInt

from cslt.training.recipes import Settings


class GroupSettings(Settings):
    """Recognisers whose errors are counted together."""

    pairs: list[str] = Field(min_length=1)
    profile: str | None = None  # the one that they make up, with any other groups that name it
    every: PositiveInt = 1  # the ranker learns from each nth sentence


class SimulatorSettings(Settings):
    groups: list[GroupSettings] = Field(min_length=1)
    folds: int = Field(6, ge=2)
    ranker_epochs: PositiveInt = 2
    prepared_words: PositiveInt = 20_000
    seq2seq_steps: PositiveInt = 3000
