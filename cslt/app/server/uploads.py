"""An uploaded recording, which is only ever in memory."""

from hashlib import sha256
from io import BytesIO
from typing import NamedTuple, Self

from fastapi import UploadFile
from starlette.formparsers import MultiPartParser

from cslt.app.server.limits import LARGEST_BODY, LONGEST_AUDIO, too_large
from cslt.audio.reading import read_samples
from cslt.values import SAMPLE_RATE, Excerpt, Samples

MultiPartParser.spool_max_size = LARGEST_BODY


class Upload(NamedTuple):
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
