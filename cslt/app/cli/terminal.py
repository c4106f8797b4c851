"""Show a flagged turn in a terminal. Brackets mark the doubt, so that it reads without colour too."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from rich.console import Console
from rich.table import Table
from rich.text import Text

from cslt._internal import progress
from cslt.app.cli.output import printable
from detectors import FlaggedTargetWord, FlaggedWord, Flags, Question, Span
from detectors.dialogue.outcome import Outcome

DOUBT = "bold red"


class Display:
    def __init__(self) -> None:
        self._console = Console(highlight=False)

    def show(self, name: str, parts: Iterable[Outcome], if_silent: Question | None = None) -> None:
        """Print each stretch of a recording's speech as it arrives."""
        shown = 0
        for shown, part in enumerate(parts, 1):
            start = part.flags.words[0].start
            self._print(
                name if shown == 1 or start is None else f"{name} at {start // 60:.0f}:{int(start % 60):02}",
                _rows(part.flags) + _asking(part.question),
            )
        if not shown:
            self._print(name, [("heard", Text("no speech", "dim")), *_asking(if_silent)])

    def _print(self, heading: str, rows: Sequence[tuple[str, Text]]) -> None:
        with progress.cleared():
            self._console.print(Text(printable(heading), "bold"), soft_wrap=True)
            for label, text in rows:
                self._print_row(Text(f"  {label:<12}", "dim"), text)
            self._console.print()

    def _print_row(self, label: Text, text: Text) -> None:
        if self._console.is_terminal:
            row = Table.grid()
            row.add_column(no_wrap=True)
            row.add_column(overflow="fold")
            row.add_row(label, text)
            self._console.print(row)
        else:
            self._console.print(label + text, soft_wrap=True)


def _rows(flags: Flags) -> list[tuple[str, Text]]:
    rows = [("heard", _marked(flags.words))]
    rows += [] if flags.target_words is None else [("translated", _marked(flags.target_words))]
    if not flags.is_english:
        return [*rows, ("warning", Text("this does not seem to be English, so none of it can be trusted", DOUBT))]
    return [*rows, *(("doubtful", _explained(span)) for span in flags.spans)]


def _asking(question: Question | None) -> list[tuple[str, Text]]:
    return [("question", Text(printable(question.text), "bold"))] if question else []


def _marked(words: Sequence[FlaggedWord | FlaggedTargetWord]) -> Text:
    runs = groupby(words, key=lambda word: word.flagged)
    texts = ((flagged, printable(" ".join(word.text for word in run))) for flagged, run in runs)
    return Text(" ").join(Text(f"[{text}]", DOUBT) if flagged else Text(text) for flagged, text in texts)


def _explained(span: Span) -> Text:
    perhaps = f"; perhaps {' / '.join(span.alternatives)}" if span.alternatives else ""
    return Text(printable(f"[{span.text}] {min(span.p_error, 0.99):.0%} likely misheard{perhaps}"))
