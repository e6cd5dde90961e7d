"""Tell whether two labels name the same thing, and which number or date a tick stands for."""

from __future__ import annotations

import calendar
import re
from functools import lru_cache
from itertools import pairwise

import numpy as np

from ...times import instant

_FILLERS = {"the", "of", "a", "an", "in", "by", "for", "on", "and", "vs", "each", "to", "s", "per"}
_SYNONYMS = (
    "count n number num no frequency freq size total",
    "error loss cost mse rmse mae objective j entropy",
    "accuracy score",
    "epoch iteration step iter round",
    "true actual observed truth real",
    "predicted prediction fitted estimated",
    "test validation val valid cv holdout",
    "mean average avg",
    "fraction share proportion rate ratio percent percentage probability",
    "date time day month year",
    "date time week",
    "date time hour",
    "date time quarter",
    "class label category group cluster",
    "pc component",
    "k neighbour neighbor cluster",
    "inertia wcss sse",
    "residual error",
    "alpha lambda regularisation regularization penalty",
)
_SAME_MEASURES = (
    ("true positive rate", "tpr", "sensitivity", "recall"),
    ("false positive rate", "fpr", "1 specificity"),
    ("inertia", "within cluster sum of squares", "sum of squared distances"),
)
"""Names that share no word, and so are alike only as wholes."""
_MONTHS = [name.lower() for name in calendar.month_name]
_TRUTHS = {"false": 0.0, "true": 1.0, "no": 0.0, "yes": 1.0}
_NEGATIVE = re.compile(r"\b(no[nt]?|never|low\w*|below|under|negative|false|at most)\b|<|\u2264")
_GROUP_SIZE = re.compile(r"(?<=\s)\(?n ?= ?\d+\)?$")
_NUMBER = re.compile(r"-?\d[\d,]*\.?\d*(?:e[-+]?\d+)?|-?\.\d+")


@lru_cache(maxsize=4096)
def words_in(text: str) -> tuple[str, ...]:
    """Return the words and numbers of a label, in lower case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text[:300]).casefold()
    return tuple(re.findall(r"[^\W\d_]+|\d+(?:\.\d+)?", spaced))


def likeness(one: str, other: str) -> float:
    """Return the share of two labels' words that the other has too, spelled out or cut short."""
    first, second = words_in(one), words_in(other)
    if first == second:
        return 1.0 if one.casefold() == other.casefold() else 0.99
    if any({" ".join(first), " ".join(second)} <= set(names) for names in _SAME_MEASURES):
        return 0.98
    found = [*_found(first, second), *_found(second, first)]
    return 0.98 * sum(found) / max(len(found), 1)


def has_words(text: str) -> bool:
    """Return whether a text says more than numbers, of which 1.2e+02 is one."""
    return any(map(str.isalpha, _NUMBER.sub("", text[:300])))


def read_as_no_and_yes(names: list[str]) -> bool:
    """Return whether, of two names, only the first is worded as the lack or the less of a thing."""
    return [bool(_NEGATIVE.search(name[:300].casefold())) for name in names] == [True, False]


def is_count(text: str) -> bool:
    """Return whether a label only says that things are counted."""
    return not set(words_in(text)).isdisjoint(_SYNONYMS[0].split()) or text.strip() == "#"


def _found(words: tuple[str, ...], others: tuple[str, ...]) -> list[float]:
    """Return, for each word that carries meaning, how surely it is among the others."""
    initials, own_initials = ("".join(word[0] for word in side) for side in (others, words))
    found = []
    for place, word in enumerate(words):
        is_acronym = len(word) > 1 and (word in initials or _shortens(word, others))
        is_spelled_out = any(
            len(other) > 1 and 0 <= place - own_initials.find(other) < len(other) <= len(words)
            for other in others
            if other in own_initials
        )
        score = max([is_acronym or is_spelled_out, *(_same_word(word, o) for o in others)])
        if score or word not in _FILLERS:
            found.append(float(score) if word not in _FILLERS or len(words) == 1 else -1.0)
    return [score for score in found if score >= 0]


def _shortens(word: str, others: tuple[str, ...]) -> bool:
    """Return whether a word runs two letters of each of two others together, as 'sqft' does."""
    halves = word[:2], word[2:]
    return len(word) == 4 and any(all(map(_same_word, halves, two)) for two in pairwise(others))


def _same_word(one: str, other: str) -> float:
    short, long = sorted((one, other), key=len)
    if short == long:
        return 1.0
    if short[0].isdigit() or short in _FILLERS:
        return 0.0
    stems = {short.removesuffix("s"), long.removesuffix("s")}
    if len(stems) == 1 or (len(short) > 2 and short in long) or short[:5] == long[:5]:
        return 0.9
    if any(stems <= {word.removesuffix("s") for word in group.split()} for group in _SYNONYMS):
        return 0.6
    letters = iter(long)  # "hp" for "horsepower"
    return 0.5 * (len(short) < 4 and short[0] == long[0] and all(c in letters for c in short))


def match_names(got: list[str], expected: list[str]) -> dict[int, int]:
    """Return which expected name each of `got` stands for, where exactly one is most like it."""
    exact = {name.casefold(): place for place, name in enumerate(expected)}
    found = {n: exact[name.casefold()] for n, name in enumerate(got) if name.casefold() in exact}
    found = {n: place for place, n in {place: n for n, place in found.items()}.items()}
    theirs = [n for n in range(len(got)) if n not in found][:60]
    ours = [n for n in range(len(expected)) if n not in found.values()][:60]
    scores = np.array([[likeness(got[a], expected[b]) for b in ours] for a in theirs])
    for row, column in np.argwhere(scores.reshape(len(theirs), len(ours)) > 0).tolist():
        rivals = np.concatenate([scores[row], scores[:, column]])
        if np.count_nonzero(rivals >= scores[row, column]) == 2:
            found[theirs[row]] = ours[column]
    return found


def written_numbers(text: str) -> list[tuple[float, float]]:
    """Return each number in a text, with how far rounding to its last digit may have moved it."""
    found = []
    for number in _NUMBER.findall(text[:300].replace("\u2212", "-").casefold()):
        digits, _, power = number.replace(",", "").partition("e")
        last = float(f"1e{int(power or 0) - len(digits.partition('.')[2])}")
        found.append((float(f"{digits}e{power or 0}"), 0.501 * last))
    return found


def tick_values(texts: list[str]) -> tuple[np.ndarray, float | None] | None:
    """Return the numbers that ticks stand for, with their `period` if they are dates, or None.

    The ticks may share a wording, as in "4 cyl" and "6 cyl", or be months or truth values.
    """
    texts = [_GROUP_SIZE.sub("", text[:300]).replace("\u2212", "-").strip() for text in texts]
    dates = list(map(instant, texts))
    if all(date is not None for date in dates):
        return np.array(dates, "M8[s]").astype(float) / 86_400, 31.0 * (dates[0].dtype == "M8[M]")
    names = [text.casefold() for text in texts]
    months = [[n for n, m in enumerate(_MONTHS) if m.startswith(name)] for name in names]
    if all(name in _TRUTHS for name in names):
        numbers = [_TRUTHS[name] for name in names]
    elif all(len(found) == 1 and len(name) > 2 for found, name in zip(months, names)):
        numbers = [found[0] for found in months]
    else:
        parts = [_NUMBER.findall(name) for name in names]
        wordings = {_NUMBER.sub("", name).rstrip("s") for name in names}
        if len(wordings) > 1 or any(len(found) != 1 for found in parts):
            return None
        numbers = [float(found[0].replace(",", "")) for found in parts]
        if all(len(found[0]) == 2 for found in parts) and ["00"] in parts[1:]:  # '90s, '00s
            numbers = [number + 100 * (number < numbers[0]) for number in numbers]
    usable = len(set(numbers)) == len(numbers) and np.isfinite(numbers).all()
    return (np.array(numbers, float), None) if usable else None
