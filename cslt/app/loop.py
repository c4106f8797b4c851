"""The translation loop as the command line names it, so that its models can be loaded wherever the work is done."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from os.path import abspath, exists
from pathlib import Path

from cslt import InputError, Pipeline
from cslt._internal.cache import file_stamp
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
    threads: int | None

    @cached_property
    def conversation(self) -> Conversation:
        detector = Detector.load(self.detector, false_alarms=self.false_alarms, threads=self.threads)
        pipeline = Pipeline(self.to, self.recogniser, self.translator, self.device, self.threads)
        detector.prepare(pipeline.recogniser.name)
        return Conversation(pipeline, detector, self.glossary)

    @property
    def model_files(self) -> list[Path]:
        return [Path(name) for field in MODELS if (name := getattr(self, field)) and exists(name)]

    def fingerprint(self) -> bytes:
        """Of the settings and the model files that decide the results."""
        settings = replace(self.with_absolute_paths(), threads=None), list(map(file_stamp, self.model_files))
        return sha256(repr(settings).encode()).digest()

    def with_absolute_paths(self) -> "Loop":
        """For workers that start in another folder."""
        names = {field: getattr(self, field) for field in MODELS}
        return replace(
            self, **{field: abspath(name) if name and exists(name) else name for field, name in names.items()}
        )

    def on_ray(self, address: str, recordings: Iterable[Path | Excerpt]) -> Iterator[Iterator[Outcome]]:
        """As `Conversation.stream_many`, on a cluster."""
        from cslt._internal.cluster import ray_map

        return map(_raising, ray_map(address, self.with_absolute_paths()._outcomes, recordings))

    def _outcomes(self, audio: Path | Excerpt) -> list[Outcome | InputError]:
        """An unreadable recording ends its own list, and stops no other."""
        conversation = self.conversation
        results: list[Outcome | InputError] = []
        try:
            for stream in conversation.stream_many([audio]):
                results += (Outcome(reply.flags, reply.question) for reply in stream)
        except InputError as error:
            results.append(error)
        return results


def _raising(results: list[Outcome | InputError]) -> Iterator[Outcome]:
    for result in results:
        if isinstance(result, InputError):
            raise result
        yield result
