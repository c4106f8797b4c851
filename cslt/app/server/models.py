"""The models that a server loads at its start. No request can name another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cslt import InputError, Pipeline
from cslt.values import Device
from detectors import Conversation, Detector, alternatives
from detectors.glossary import Glossary
from simulators import Simulator


@dataclass(frozen=True)
class ModelSettings:
    languages: Sequence[str]
    recogniser: str | None
    translator: str | None
    detector: str
    false_alarms: float | None
    glossary: Sequence[str]
    device: Device
    simulator: str


class Models:
    def __init__(self, settings: ModelSettings) -> None:
        chosen = Detector.load(settings.detector, false_alarms=settings.false_alarms)
        self.simulator, self._glossary = Simulator.load(settings.simulator), Glossary(settings.glossary)
        self.transcriber = Pipeline(None, settings.recogniser, device=settings.device)
        self.pipelines = {to: self.transcriber.translating_to(to, settings.translator) for to in settings.languages}
        self.detector = chosen.suited_to(self.transcriber.recogniser.name)
        self.transcript_detector = (
            chosen if chosen.card.is_self_contained else Detector.load("general", false_alarms=settings.false_alarms)
        )
        self.detector.prepare()
        alternatives.prepare()

    def conversation(self, to: str | None, terms: Iterable[str]) -> Conversation:
        if to and to not in self.pipelines:
            raise InputError(f"this server translates into {', '.join(self.pipelines)}, and not {to!r:.20}")
        glossary = Glossary([*self._glossary, *terms]) if terms else self._glossary
        return Conversation(self.pipelines[to or next(iter(self.pipelines))], self.detector, glossary)

    def terms_of(self, conversation: Conversation) -> list[str]:
        """Those that are the client's own."""
        return [term for term in conversation.glossary if term not in self._glossary]
