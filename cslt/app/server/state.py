"""The server keeps nothing, so the client sends a turn back: its recording, and its signed state."""

import hmac
import secrets
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import replace
from hashlib import sha256
from io import BytesIO
from typing import NamedTuple, Self

from fastapi import UploadFile
from pydantic import BaseModel
from starlette.formparsers import MultiPartParser

from cslt import InputError, Segment, Turn, Word
from cslt.app.server.guard import LARGEST_BODY, LONGEST_AUDIO, too_large
from cslt.audio.reading import read_samples
from cslt.values import SAMPLE_RATE, Clip, Excerpt, Samples, Translation
from detectors import Question, Reply

MultiPartParser.spool_max_size = LARGEST_BODY

_KEY = secrets.token_bytes()


class Upload(NamedTuple):
    """An uploaded recording, which is only ever in memory."""

    samples: Samples
    digest: str

    @classmethod
    def read(cls, file: UploadFile) -> Self:
        """The client's name for it is never used. Decoding stops at the limit, whatever the header claims."""
        data = BytesIO(file.file.read())
        data.name = "the recording"
        samples = read_samples(Excerpt(data, 0, LONGEST_AUDIO + 1))
        if len(samples) > LONGEST_AUDIO * SAMPLE_RATE:
            raise too_large(data.name, LONGEST_AUDIO, "seconds")
        return cls(samples, sha256(data.getvalue()).hexdigest())

    @property
    def audio(self) -> tuple[Samples, int]:
        return self.samples, SAMPLE_RATE


class SavedSegment(BaseModel):
    words: tuple[Word, ...]
    translation: Translation | None
    language: str
    clip: tuple[int, int] | None  # its first sample, and its length

    @classmethod
    def of(cls, segment: Segment) -> Self:
        clip = (round(segment.clip.start * SAMPLE_RATE), len(segment.clip.samples)) if segment.clip else None
        return cls(words=segment.words, translation=segment.translation, language=segment.language, clip=clip)

    def restored(self, recording: Upload | None) -> Segment:
        segment = Segment(self.words, self.translation, language=self.language)
        if not (recording and self.clip):
            return segment
        first, length = self.clip
        return replace(segment, clip=Clip(recording.samples[first : first + length], first / SAMPLE_RATE))


class State(BaseModel):
    segments: list[SavedSegment]
    recogniser: str | None
    to: str | None
    question: Question | None
    terms: list[str]
    digest: str  # of the recording

    @classmethod
    def of(cls, reply: Reply, terms: list[str], digest: str) -> Self:
        turn, question = reply.turn, reply.question
        segments = list(map(SavedSegment.of, turn.segments))
        return cls(
            segments=segments, recogniser=turn.recogniser, to=turn.to, question=question, terms=terms, digest=digest
        )

    def turn(self, recording: Upload | None) -> Turn:
        if recording and recording.digest != self.digest:
            raise InputError("the file is not the recording that this state came from")
        return Turn(tuple(segment.restored(recording) for segment in self.segments), self.recogniser, self.to)

    def sealed(self) -> str:
        body = urlsafe_b64encode(zlib.compress(self.model_dump_json().encode())).decode()
        return f"{body}.{_signature(body)}"

    @classmethod
    def opened(cls, sealed: str) -> Self:
        body, _, signature = sealed.strip().rpartition(".")
        if not (sealed.isascii() and hmac.compare_digest(signature, _signature(body))):
            raise InputError("the state was changed, or the server has restarted; translate the recording again")
        return cls.model_validate_json(zlib.decompress(urlsafe_b64decode(body)))


def _signature(body: str) -> str:
    return hmac.digest(_KEY, body.encode(), "sha256").hex()
