"""Put written answers in an order in which each is followed by the one most like it."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

_STEM_LETTERS = 5
"""Enough to make "narrow" and "narrower" one word."""
_MOST_WORDS = 100


def similar_together(texts: Sequence[str]) -> list[int]:
    """Return the positions of the texts in that order, starting with the first.

    Likeness is the cosine of their TF-IDF vectors, so the words that everyone uses count little.
    """
    vectors = _unit_vectors(texts)
    users: defaultdict[str, dict[int, float]] = defaultdict(dict)
    for position, vector in enumerate(vectors):
        for word, weight in vector.items():
            users[word][position] = weight
    columns = {w: (np.array([*each]), np.array([*each.values()])) for w, each in users.items()}
    order, placed, current = [], np.zeros(len(texts)), 0
    for _ in texts:
        order.append(current)
        placed[current] = -math.inf
        likeness = placed.copy()
        for word, weight in vectors[current].items():
            positions, weights = columns[word]
            likeness[positions] += weight * weights
        current = int(likeness.argmax())
    return order


def _unit_vectors(texts: Sequence[str]) -> list[dict[str, float]]:
    counts = [Counter(w[:_STEM_LETTERS] for w in re.findall(r"\w+", t.casefold())) for t in texts]
    used_by = Counter(word for words in counts for word in words)
    vectors = []
    for words in counts:
        vector = {
            word: (1 + math.log(count)) * math.log(len(texts) / used_by[word])
            for word, count in words.most_common(_MOST_WORDS)
        }
        length = math.hypot(*vector.values())
        vectors.append({word: weight / length for word, weight in vector.items() if weight})
    return vectors
