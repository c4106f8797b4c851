"""Notice a decoder that has begun to go round in circles."""

from collections.abc import Hashable, Sequence


def longest_repeat(items: Sequence[Hashable]) -> int:
    """How many items in a row only repeat, whole, the phrase just before them: 4 for "a b a b a b"."""
    longest = 0
    for period in range(1, len(items) // 2 + 1):
        run = 0
        for earlier, later in zip(items, items[period:], strict=False):
            run = run + 1 if earlier == later else 0
            if run >= period:
                longest = max(longest, run)
    return longest
