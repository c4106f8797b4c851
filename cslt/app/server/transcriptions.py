"""A flagged turn, as OpenAI's transcription API would return it."""

from typing import Literal, TypeAlias

from fastapi.responses import JSONResponse, PlainTextResponse, Response

from cslt import Turn
from cslt.values import Seconds, Transcript
from detectors import Flags
from detectors.reports import Flagged, writer

ResponseFormat: TypeAlias = Literal["json", "verbose_json", "text", "vtt"]


def transcription(turn: Turn, flags: Flags, duration: Seconds, kind: ResponseFormat) -> Response:
    if kind == "text":
        return PlainTextResponse(f"{flags.text}\n")
    if kind == "vtt":
        return Response("".join(writer(kind)([Flagged(Transcript("", turn.words), flags)])), media_type="text/vtt")
    record = flags.to_record()
    body = {key: record[key] for key in ("text", "words", "p_error", "is_english")}
    if kind == "verbose_json":
        segments = [
            {"id": number, "start": words[0].start, "end": words[-1].end, "text": " ".join(word.text for word in words)}
            for number, words in enumerate(segment.words for segment in turn.segments)
        ]
        body |= {"task": "transcribe", "language": "english", "duration": duration, "segments": segments}
    return JSONResponse(body)
