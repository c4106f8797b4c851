"""A turn's flags, and the question that they raise."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from cslt import InputError
from detectors.flags import Flags


@dataclass(frozen=True)
class Question:
    """About the words from `first` to `last` inclusive; or about the whole turn, if those are None."""

    kind: Literal["choice", "spelling", "repetition"]
    text: str
    first: int | None = None
    last: int | None = None
    choices: tuple[str, ...] = ()  # the last is what was heard
    doubted: tuple[int, int] | None = None  # the first and last of the flagged words among them
    worth: float = 0  # the letters of the translation that an answer is expected to change

    def text_of(self, choice: int | None, text: str | None) -> str | None:
        """What an answer says, whether it was chosen or typed."""
        if choice is not None and (choice not in range(len(self.choices)) or text is not None):
            raise InputError(f"an answer is a text, some speech, or one of {len(self.choices)} choices, counted from 0")
        return text if choice is None else self.choices[choice]


SAY_IT_AGAIN = Question("repetition", "Please say that again.")
SAY_IT_IN_ENGLISH = Question("repetition", "Please say that again, in English.")


@dataclass(frozen=True)
class Outcome:
    flags: Flags
    question: Question | None = None

    @staticmethod
    def join(parts: Iterable["Outcome"]) -> "Outcome":
        """Join translated stretches of speech that follow each other, keeping the question of most worth."""
        flags, questions, before = [], [], 0
        for part in parts:
            if (asked := part.question) and asked.first is not None and asked.last is not None:
                doubted = asked.doubted and (asked.doubted[0] + before, asked.doubted[1] + before)
                asked = replace(asked, first=asked.first + before, last=asked.last + before, doubted=doubted)
            questions += [asked] if asked else []
            flags.append(part.flags)
            before += len(part.flags.words)
        question = max(questions, key=lambda each: each.worth, default=None if before else SAY_IT_AGAIN)
        return Outcome(Flags.join(flags, translated=True), question)

    def to_record(self) -> dict[str, Any]:
        """As `--json` writes it, but for the `id`."""
        asked = self.question
        details = asked and {
            "kind": asked.kind,
            "first": asked.first,
            "last": asked.last,
            "choices": list(asked.choices),
        }
        return self.flags.to_record() | {"question": asked and asked.text, "asked": details}
