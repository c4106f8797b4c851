"""The routes. Each does its work on a thread, and the guard says how many do so at once."""

from collections.abc import Iterable, Sequence
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from fastapi import Depends, FastAPI, Form, Request, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException

from cslt import InputError, Turn
from cslt.app.loop import Loop
from cslt.app.server import guard
from cslt.app.server.state import State, Upload
from cslt.formats.text import lines_of
from cslt.formats.transcripts import parse_transcripts
from cslt.glossary import Glossary
from cslt.text.tokens import tokenise_transcript
from cslt.values import SAMPLE_RATE, Seconds, Transcript
from detectors import Conversation, Detector, Flags, Reply
from detectors.reports import WRITERS, FlaggedTranscript
from simulators import Simulator
from simulators.noise.lines import HIGHEST_RATE, Style

PAGE = Path(__file__).parent / "page"
POLICY = "default-src 'self'; media-src blob:; frame-ancestors 'none'; base-uri 'none'"
ANY_TRANSCRIPT = {
    "requestBody": {"required": True, "content": {"application/json": {"example": {"words": ["for", "a", "while"]}}}}
}

Text = Annotated[str | None, Form()]
Number = Annotated[int | None, Form()]

ResponseFormat: TypeAlias = Literal["json", "verbose_json", "text", "vtt"]


class Models:
    """What a server loads at its start. No request can name another model."""

    def __init__(self, loop: Loop, languages: Sequence[str], simulator: str) -> None:
        """`loop` only recognises; each language gets a translator beside it."""
        self.simulator, self._glossary = Simulator.load(simulator), Glossary(loop.glossary)
        self.transcriber, self.detector = loop.conversation.pipeline, loop.conversation.detector
        self.pipelines = {to: self.transcriber.translating_to(to, loop.translator) for to in languages}
        is_enough = self.detector.card.is_self_contained
        self.transcript_detector = (
            self.detector
            if is_enough
            else Detector.load("general", false_alarms=loop.false_alarms, threads=loop.threads)
        )
        self.detector.load_search()

    def conversation(self, to: str | None, terms: Iterable[str]) -> Conversation:
        if to and to not in self.pipelines:
            raise InputError(f"this server translates into {', '.join(self.pipelines)}, and not {to!r:.20}")
        glossary = Glossary([*self._glossary, *terms]) if terms else self._glossary
        return Conversation(self.pipelines[to or next(iter(self.pipelines))], self.detector, glossary)

    def terms_of(self, conversation: Conversation) -> list[str]:
        """Those that are the client's own."""
        return [term for term in conversation.glossary if term not in self._glossary]


class Noise(BaseModel):
    model_config = ConfigDict(extra="forbid")
    text: str = Field(max_length=guard.LONGEST_TEXT)
    wer: float = Field(0.1, ge=0, le=HIGHEST_RATE)
    seed: int = 0
    style: Style = "written"


class Simulation(BaseModel):
    model_config = ConfigDict(extra="forbid")
    text: str = Field(max_length=guard.LONGEST_SENTENCE)
    n: int = Field(10, ge=1, le=guard.MOST_GUESSES)


def make_app(models: Models) -> FastAPI:
    bearer = Depends(HTTPBearer(auto_error=False))  # for the docs; the guard checks it
    app = FastAPI(title="cslt", version=version("cslt"), redoc_url=None, dependencies=[bearer])
    app.mount("/page", StaticFiles(directory=PAGE))
    _explain_errors(app)

    def respond(conversation: Conversation, reply: Reply, digest: str) -> Response:
        state = State.of(reply, models.terms_of(conversation), digest).sealed()
        return JSONResponse({**reply.to_record(), "to": reply.turn.to, "state": state})

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(PAGE / "index.html", headers={"Content-Security-Policy": POLICY})

    @app.get("/health")
    async def health() -> dict[str, Any]:
        return {"status": "ok", "languages": list(models.pipelines)}

    @app.post("/v1/translate")
    def translate(file: UploadFile, to: Text = None, glossary: Text = None) -> Response:
        """The record of `cslt translate --json`, with a `state` for answering. `glossary` has a term on each line."""
        conversation, recording = models.conversation(to, (glossary or "").splitlines()), Upload.read(file)
        return respond(conversation, conversation.hear(recording.audio), recording.digest)

    @app.post("/v1/answer")
    def answer(
        state: Annotated[str, Form()],
        choice: Number = None,
        text: Text = None,
        speech: UploadFile | None = None,
        first: Number = None,
        last: Number = None,
        file: UploadFile | None = None,
    ) -> Response:
        """Answer with a `choice`, `text` or `speech`. With `first` and `last`, correct those words instead.

        Send the turn's own recording again as `file`, or the other words are judged without their sound.
        """
        saved = State.opened(state)
        recording, said = (Upload.read(each) if each else None for each in (file, speech))
        conversation, turn = models.conversation(saved.to, saved.terms), saved.turn(recording)
        audio, question = said.audio if said else None, saved.question
        if first is not None and last is not None and choice is None:
            return respond(conversation, conversation.correct(turn, first, last, text, audio=audio), saved.digest)
        if first is not None or last is not None:
            raise InputError("a correction has both first and last, and a text or speech")
        reply = conversation.take(turn, question, text, choice=choice, audio=audio)
        is_new_turn = question and question.first is None
        return respond(conversation, reply, said.digest if said and is_new_turn else saved.digest)

    @app.post("/v1/audio/transcriptions")
    def transcribe(file: UploadFile, response_format: Annotated[ResponseFormat, Form()] = "json") -> Response:
        """OpenAI's route, with `p_error` on each word. `model` and the other options are ignored."""
        recording = Upload.read(file)
        [flags] = models.detector.flag_many([turn := models.transcriber.translate(recording.audio)])
        return transcription(turn, flags, len(recording.samples) / SAMPLE_RATE, response_format)

    @app.post("/v1/flag", openapi_extra=ANY_TRANSCRIPT)
    def flag(body: Annotated[bytes, Depends(_body)], alternatives: bool = False) -> Response:
        """The body is any file that `cslt flag` reads. The answer lists a record for each transcript in it."""
        name, limit = "the request", guard.MOST_WORDS_WITH_ALTERNATIVES if alternatives else guard.MOST_WORDS
        transcripts, size = [], 0
        lines = lines_of(BytesIO(body), name, keep_blank=True, any_ending=True)
        for each in parse_transcripts(lines, name, "transcript"):
            if (size := size + max(len(each.words), 1)) > limit:
                raise guard.too_large(name, limit, "words")
            transcripts.append(each)
        judged = zip(transcripts, models.transcript_detector.flag_many(t.as_turn() for t in transcripts), strict=True)
        offer = models.detector.with_alternatives
        results = (FlaggedTranscript(t, offer(t.words, flags) if alternatives else flags) for t, flags in judged)
        return JSONResponse([result.to_record() for result in results])

    @app.post("/v1/noise")
    def noise(asked: Noise) -> dict[str, str]:
        """As `cslt noise`, line by line."""
        lines = enumerate(asked.text.split("\n"))
        noisy = (
            models.simulator.noise(text, asked.wer, seed=asked.seed, line=n, style=asked.style) for n, text in lines
        )
        return {"text": "\n".join(noisy)}

    @app.post("/v1/simulate")
    def simulate(asked: Simulation) -> dict[str, Any]:
        """As `cslt simulate --json`, with the text's own `words` as the hypotheses would write them."""
        hypotheses = models.simulator.hypotheses(asked.text, asked.n)
        return {"text": asked.text, "words": tokenise_transcript(asked.text), "hypotheses": hypotheses}

    return app


async def _body(request: Request) -> bytes:
    return await request.body()


def _explain_errors(app: FastAPI) -> None:
    @app.exception_handler(InputError)
    def bad_input(_: Request, error: InputError) -> Response:
        return guard.refusal(422, str(error))

    @app.exception_handler(RequestValidationError)
    def bad_field(_: Request, error: RequestValidationError) -> Response:
        [first, *_others] = error.errors()
        return guard.refusal(422, f"{'.'.join(map(str, first['loc'][1:] or first['loc']))}: {first['msg']}")

    @app.exception_handler(HTTPException)
    def refused(_: Request, error: HTTPException) -> Response:
        return guard.refusal(error.status_code, error.detail)


def transcription(turn: Turn, flags: Flags, duration: Seconds, kind: ResponseFormat) -> Response:
    """A flagged turn, as OpenAI's transcription API would return it."""
    if kind == "text":
        return PlainTextResponse(f"{flags.text}\n")
    if kind == "vtt":
        return Response(
            "".join(WRITERS[kind]([FlaggedTranscript(Transcript("", turn.words), flags)])), media_type="text/vtt"
        )
    record = flags.to_record()
    body = {key: record[key] for key in ("text", "words", "p_error", "is_english")}
    if kind == "verbose_json":
        segments = [
            {"id": number, "start": words[0].start, "end": words[-1].end, "text": " ".join(word.text for word in words)}
            for number, words in enumerate(segment.words for segment in turn.segments)
        ]
        body |= {"task": "transcribe", "language": "english", "duration": duration, "segments": segments}
    return JSONResponse(body)
