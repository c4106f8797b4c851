"""Speech in, translation out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import chain, groupby, repeat
from typing import IO, Self, TypeAlias

from cslt._internal.executor import WORKERS, ordered_map, read_ahead
from cslt.audio.endpointing import STEP, find_turns
from cslt.audio.reading import Audio, read_blocks
from cslt.audio.vad import find_speech
from cslt.errors import InputError
from cslt.memory import share_one_heap
from cslt.recognisers import AnyRecogniser, load_recogniser
from cslt.translators import AnyTranslator, load_translator
from cslt.translators.segments import translate_segments
from cslt.values import Clip, Device, Segment, Turn

TURNS_WAITING = 16  # of a live stream
LARGEST_BATCH = 8  # clips
LONGEST_BATCH = 16  # seconds; memory grows with the sound in flight

Preview: TypeAlias = Callable[[Turn], None]


@dataclass(frozen=True)
class _Piece:
    """A clip of the numbered recording, or that recording's end, with the reason if it came early."""

    recording: int
    clip: Clip | None = None
    error: InputError | None = None


class Pipeline:
    """Recognise English speech and translate it into the language `to`; with `to=None`, only recognise it.

    `recogniser` and `translator` are each a model's name or folder, or your own object or function.
    With `device="cuda"`, those given by name run on an NVIDIA GPU.
    """

    def __init__(
        self,
        to: str | None = "de",
        recogniser: AnyRecogniser | None = None,
        translator: AnyTranslator | None = None,
        device: Device = "cpu",
    ) -> None:
        share_one_heap()
        self.to, self.device = to, device
        self.translator = None if to is None else load_translator(translator, to, device)
        self.recogniser = load_recogniser(recogniser, device)
        self._preview: Preview = _ignore

    def translate(self, audio: Audio) -> Turn:
        """Translate a path, an open file, or `(samples, rate)`."""
        return self._turn(segment for part in self.stream(audio) for segment in part.segments)

    def stream(self, audio: Audio) -> Iterator[Turn]:
        """Translate a recording of any length in flat memory, yielding a turn for each stretch of speech."""
        return chain.from_iterable(self.stream_many([audio]))

    def stream_many(self, recordings: Iterable[Audio]) -> Iterator[Iterator[Turn]]:
        """Yield a stream for each recording, in order, while every core works ahead on the later ones.

        Finish with one stream before taking the next. An unreadable recording raises `InputError` from its
        own stream, and the others go on.
        """
        # Past the first clip, every core has work.
        jobs = zip(_batches(_pieces(recordings)), chain([self._preview], repeat(_ignore)), strict=False)
        done = chain.from_iterable(ordered_map(lambda job: self._process(*job), jobs))
        for _, results in groupby(done, key=lambda result: result[0].recording):
            yield self._parts(results)

    def follow(self, stream: IO[bytes]) -> Iterator[Turn]:
        """Translate sound that is still arriving, yielding a turn each time the speaker pauses. It may lack words."""
        for clips in read_ahead(find_turns(read_blocks(stream, STEP)), TURNS_WAITING):
            done = self._process([_Piece(0, clip) for clip in clips], self._preview)
            yield self._turn(segment for _, segment in done if segment and segment.words)

    def translating_to(self, to: str | None, translator: AnyTranslator | None = None) -> Self:
        """Another pipeline, which shares this one's recogniser."""
        other = copy(self)
        other.to, other.translator = to, None if to is None else load_translator(translator, to, self.device)
        other._preview = _ignore
        return other

    def previewed_by(self, preview: Preview) -> Self:
        """The same pipeline, which shows its work on a lone clip as it goes, so that the idle cores can make a start.

        `preview` is given a turn that has only its sound, and then one that has its words too. It should not wait.
        """
        other = copy(self)
        other._preview = preview
        return other

    def _process(self, batch: Sequence[_Piece], preview: Preview) -> list[tuple[_Piece, Segment | None]]:
        clips = [piece.clip for piece in batch if piece.clip]
        preview(self._turn(Segment((), clip=clip) for clip in clips))
        segments = self.recogniser.recognise_batch(clips)
        preview(self._turn(segments))
        if self.translator and self.to:
            segments = translate_segments(self.translator, segments, self.to)
        results = iter(segments)
        return [(piece, next(results) if piece.clip else None) for piece in batch]

    def _parts(self, results: Iterable[tuple[_Piece, Segment | None]]) -> Iterator[Turn]:
        for piece, segment in results:
            if piece.error:
                raise piece.error
            if segment is None:
                return
            if segment.words:
                yield self._turn([segment])

    def _turn(self, segments: Iterable[Segment]) -> Turn:
        return Turn(tuple(segments), self.recogniser.name, self.to)


def _ignore(turn: Turn) -> None:
    pass


def _pieces(recordings: Iterable[Audio]) -> Iterator[_Piece]:
    for number, audio in enumerate(recordings):
        try:
            yield from (_Piece(number, clip) for clip in find_speech(read_blocks(audio)))
            yield _Piece(number)
        except InputError as error:
            yield _Piece(number, error=error)


def _batches(pieces: Iterable[_Piece]) -> Iterator[list[_Piece]]:
    """Batches start small, so that a little work still reaches every worker and the first result comes soon."""
    batch: list[_Piece] = []
    sent = 0
    for piece in pieces:
        batch.append(piece)
        clips = [each.clip for each in batch if each.clip]
        is_full = len(clips) > min(sent // WORKERS, LARGEST_BATCH - 1)
        if is_full or not clips or sum(clip.end - clip.start for clip in clips) > LONGEST_BATCH:
            yield batch
            batch, sent = [], sent + bool(clips)
    if batch:
        yield batch
