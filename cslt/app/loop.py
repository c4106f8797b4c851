"""The translation loop as the command line names it, so that its models can be loaded wherever the work is done."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os.path import abspath, exists
from pathlib import Path

from cslt import InputError, Pipeline, Turn
from cslt.values import Device, Excerpt
from detectors import Conversation, Detector
from detectors.dialogue.outcome import Outcome

MODELS = ("recogniser", "translator", "detector")


@dataclass(frozen=True)
class Loop:
    to: str | None
    recogniser: str | None
    translator: str | None
    detector: str
    false_alarms: float | None
    glossary: Sequence[str]
    device: Device

    @cached_property
    def conversation(self) -> Conversation:
        detector = Detector.load(self.detector, false_alarms=self.false_alarms)
        pipeline = Pipeline(self.to, self.recogniser, self.translator, self.device)
        detector = detector.suited_to(pipeline.recogniser.name)
        detector.prepare()
        return Conversation(pipeline, detector, self.glossary)

    @property
    def model_files(self) -> list[Path]:
        return [Path(name) for field in MODELS if (name := getattr(self, field)) and exists(name)]

    def judge(self, turn: Turn) -> Outcome:
        reply = self.conversation.consider(turn)
        return Outcome(reply.flags, reply.question)

    def anywhere(self) -> "Loop":
        """For workers that start in another folder."""
        names = {field: getattr(self, field) for field in MODELS}
        return replace(
            self, **{field: abspath(name) if name and exists(name) else name for field, name in names.items()}
        )

    def __call__(self, audio: Path | Excerpt) -> list[Outcome | InputError]:
        """An unreadable recording ends its own list, and stops no other."""
        stream = self.conversation.pipeline.stream(audio)
        results: list[Outcome | InputError] = []
        try:
            results += map(self.judge, stream)
        except InputError as error:
            results.append(error)
        return results
