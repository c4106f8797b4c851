"""Speech in, translation out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import chain, groupby
from typing import IO, Self, TypeVar

from cslt._internal.executor import Cores, parallel_map, read_ahead
from cslt.audio.reading import Audio, read_blocks
from cslt.audio.vad import STEP, SileroVad, find_turns
from cslt.errors import InputError
from cslt.recognisers import AnyRecogniser, RecognitionOptions, load_recogniser
from cslt.translators import AnyTranslator, load_translator
from cslt.translators.segments import translate_segments
from cslt.values import Clip, Device, Segment, Turn

TURNS_WAITING = 16  # of a live stream
LARGEST_BATCH = 8  # clips
LONGEST_BATCH = 16  # seconds; memory grows with the sound in flight

Result = TypeVar("Result")


@dataclass(frozen=True)
class _Piece:
    """A clip of the numbered recording, or that recording's end, with the reason if it came early."""

    recording: int
    clip: Clip | None = None
    error: InputError | None = None


class Pipeline:
    """Recognise English speech and translate it into the language `to`; with `to=None`, only recognise it.

    `recogniser` and `translator` are each a model's name or folder, or your own object or function.
    With `device="cuda"`, those given by name run on an NVIDIA GPU. `threads` is the number of cores to use.
    """

    def __init__(
        self,
        to: str | None = "de",
        recogniser: AnyRecogniser | None = None,
        translator: AnyTranslator | None = None,
        device: Device = "cpu",
        threads: int | None = None,
    ) -> None:
        self.to, self.device, self.cores = to, device, Cores.of(threads)
        self.translator = None if to is None else load_translator(translator, to, device, threads)
        self.recogniser = load_recogniser(recogniser, device, self.cores)
        self._vad = SileroVad()

    def translate(self, audio: Audio) -> Turn:
        """Translate a path, an open file, or `(samples, rate)`."""
        return self.turn_of(segment for part in self.stream(audio) for segment in part.segments)

    def stream(self, audio: Audio) -> Iterator[Turn]:
        """Translate a recording of any length in flat memory, yielding a turn for each stretch of speech."""
        return chain.from_iterable(self.stream_many([audio]))

    def stream_many(self, recordings: Iterable[Audio]) -> Iterator[Iterator[Turn]]:
        """Yield a stream for each recording, in order, while every core works ahead on the later ones.

        Finish with one stream before taking the next. An unreadable recording raises `InputError` from its
        own stream, and the others go on.
        """
        for segments in self.map_clips(self._all_stages, recordings):
            yield (self.turn_of([segment]) for segment in segments if segment.words)

    def follow(self, stream: IO[bytes]) -> Iterator[Turn]:
        """Translate sound that is still arriving, yielding a turn each time the speaker pauses. It may lack words."""
        return (self.turn_of(self._all_stages(clips)) for clips in self.live_clips(stream))

    def translating_to(self, to: str | None, translator: AnyTranslator | None = None) -> Self:
        """Another pipeline, which shares this one's recogniser."""
        other = copy(self)
        other.to = to
        other.translator = None if to is None else load_translator(translator, to, self.device, self.cores.count)
        return other

    # The stages, for a caller that has work of its own to do between them.

    def map_clips(
        self, stages: Callable[[list[Clip]], Sequence[Result]], recordings: Iterable[Audio]
    ) -> Iterator[Iterator[Result]]:
        """As `stream_many`, with `stages` run on each batch of clips. It gives a result for each clip."""

        def process(batch: list[_Piece]) -> list[tuple[_Piece, Sequence[Result]]]:
            clips = [piece.clip for piece in batch if piece.clip]
            results = iter(stages(clips) if clips else ())
            return [(piece, [next(results)] if piece.clip else []) for piece in batch]

        batches = _batches(self._pieces(recordings), self.cores.workers)
        done = chain.from_iterable(parallel_map(process, batches, self.cores.workers))
        for _, results in groupby(done, key=lambda result: result[0].recording):
            yield _until_the_end(results)

    def live_clips(self, stream: IO[bytes]) -> Iterator[list[Clip]]:
        """The clips of each turn in sound that is still arriving."""
        return read_ahead(find_turns(read_blocks(stream, STEP), self._vad), TURNS_WAITING)

    def recognise(self, clips: Sequence[Clip], options: RecognitionOptions | None = None) -> list[Segment]:
        return self.recogniser.recognise_batch(clips, options or RecognitionOptions())

    def translate_segments(self, segments: Sequence[Segment]) -> list[Segment]:
        """Those that have a translation keep it."""
        if not (self.translator and self.to):
            return list(segments)
        new = iter(translate_segments(self.translator, [each for each in segments if not each.translation], self.to))
        return [segment if segment.translation else next(new) for segment in segments]

    def turn_of(self, segments: Iterable[Segment]) -> Turn:
        """Of those that have words."""
        return Turn(tuple(segment for segment in segments if segment.words), self.recogniser.name, self.to)

    def _all_stages(self, clips: Sequence[Clip]) -> list[Segment]:
        return self.translate_segments(self.recognise(clips))

    def _pieces(self, recordings: Iterable[Audio]) -> Iterator[_Piece]:
        for number, audio in enumerate(recordings):
            try:
                yield from (_Piece(number, clip) for clip in self._vad.find_speech(read_blocks(audio)))
                yield _Piece(number)
            except InputError as error:
                yield _Piece(number, error=error)


def _until_the_end(results: Iterable[tuple[_Piece, Sequence[Result]]]) -> Iterator[Result]:
    """It stops at the recording's last piece, or it would wait for the next recording's first."""
    for piece, own in results:
        if piece.error:
            raise piece.error
        if not piece.clip:
            return
        yield from own


def _batches(pieces: Iterable[_Piece], workers: int) -> Iterator[list[_Piece]]:
    """Batches start small, so that a little work still reaches every worker and the first result comes soon."""
    batch: list[_Piece] = []
    sent = 0
    for piece in pieces:
        batch.append(piece)
        clips = [each.clip for each in batch if each.clip]
        is_full = len(clips) > min(sent // workers, LARGEST_BATCH - 1)
        if is_full or not clips or sum(clip.end - clip.start for clip in clips) > LONGEST_BATCH:
            yield batch
            batch, sent = [], sent + bool(clips)
    if batch:
        yield batch
