"""The models that a server loads at its start. No request can name another."""

from collections.abc import Iterable, Sequence

from cslt import InputError
from cslt.app.loop import Loop
from cslt.glossary import Glossary
from detectors import Conversation, Detector, alternatives
from simulators import Simulator


class Models:
    def __init__(self, loop: Loop, languages: Sequence[str], simulator: str) -> None:
        """`loop` only recognises; each language gets a translator beside it."""
        self.simulator, self._glossary = Simulator.load(simulator), Glossary(loop.glossary)
        self.transcriber, self.detector = loop.conversation.pipeline, loop.conversation.detector
        self.pipelines = {to: self.transcriber.translating_to(to, loop.translator) for to in languages}
        is_enough = self.detector.card.is_self_contained
        self.transcript_detector = (
            self.detector if is_enough else Detector.load("general", false_alarms=loop.false_alarms)
        )
        alternatives.prepare()

    def conversation(self, to: str | None, terms: Iterable[str]) -> Conversation:
        if to and to not in self.pipelines:
            raise InputError(f"this server translates into {', '.join(self.pipelines)}, and not {to!r:.20}")
        glossary = Glossary([*self._glossary, *terms]) if terms else self._glossary
        return Conversation(self.pipelines[to or next(iter(self.pipelines))], self.detector, glossary)

    def terms_of(self, conversation: Conversation) -> list[str]:
        """Those that are the client's own."""
        return [term for term in conversation.glossary if term not in self._glossary]
