"""Numbers as they are said."""

import re

from num2words import num2words

NUMBER = re.compile(r"(?P<dollars>\$)?(?P<whole>[0-9][0-9,]*)(?:\.(?P<fraction>[0-9]+))?(?P<suffix>st|nd|rd|th|s|%)?")
LONGEST_CARDINAL = 12  # digits


def say_numbers(token: str) -> list[str]:
    """The words of a token: "$1998.5" and "b52" become several, and a plain word stays as it is."""
    return re.findall(r"[\w']+", NUMBER.sub(lambda number: f" {_say(**number.groupdict(''))} ", token))


def _say(dollars: str, whole: str, fraction: str, suffix: str) -> str:
    digits = whole.replace(",", "")
    if len(digits) > LONGEST_CARDINAL or (digits[0] == "0" and len(digits) > 1):
        words = _digit_by_digit(digits)
    elif suffix in ("st", "nd", "rd", "th"):
        words = num2words(digits, to="ordinal")
    else:
        is_year = len(whole) == 4 and 1100 <= int(digits) < 2100 and not (dollars or fraction)
        words = num2words(int(digits), to="year" if is_year else "cardinal")
    if suffix == "s":
        words = re.sub("y$", "ie", words) + "s"
    if dollars and len(fraction) == 2:
        return f"{words} dollars {num2words(int(fraction)) if int(fraction) else ''}"
    if fraction:
        words += f" point {_digit_by_digit(fraction)}"
    unit = "dollars" if dollars else "percent" if suffix == "%" else ""
    return f"{words} {unit}"


def _digit_by_digit(digits: str) -> str:
    return " ".join(map(num2words, digits))
