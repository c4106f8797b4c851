"""What is known of recognisers and of English, from which edits are proposed and described."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from cslt.phonetics.phones import Costs
from cslt.phonetics.sound_alikes import SoundAlikes
from simulators.language import Language
from simulators.lexical.candidates import propose
from simulators.lexical.features import Features, describe
from simulators.lexical.memory import Memory
from simulators.sentence import Edit, Sentence


@dataclass(frozen=True)
class Knowledge:
    memory: Memory
    costs: Costs
    language: Language
    sound_alikes: SoundAlikes

    @classmethod
    def of(cls, memory: Memory, costs: Costs, language: Language) -> Self:
        return cls(memory, costs, language, SoundAlikes(language.vocabulary, costs))

    def propose(self, sentence: Sentence, *more: Memory) -> list[Edit]:
        return propose(sentence.words, [self.memory, *more], self.sound_alikes)

    def describe(self, sentence: Sentence, edits: Sequence[Edit]) -> Features:
        return describe(sentence, edits, self.memory, self.costs, self.language.log_frequencies)
