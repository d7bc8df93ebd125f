from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import TypedDict

import numpy as np
from scipy import stats


class Pair(TypedDict):
    pair: list[str]
    rank_difference: float
    p: float


def compare(scores: Mapping[str, Sequence[float]]) -> tuple[float, list[Pair]]:
    """Run Kruskal–Wallis over groups of equal size, for its p, then Nemenyi's test of each pair."""
    table = np.array(list(scores.values()))
    ranks = dict(zip(scores, stats.rankdata(table).reshape(table.shape).mean(axis=1), strict=True))
    error = (table.size * (table.size + 1) / 12 / table.shape[1]) ** 0.5
    pairs = []
    for a, b in combinations(scores, 2):
        gap = float(ranks[b] - ranks[a])
        p = float(stats.studentized_range.sf(abs(gap) / error, len(table), np.inf))
        pairs.append(Pair(pair=[a, b], rank_difference=gap, p=p))
    return float(stats.kruskal(*table).pvalue) if np.ptp(table) else 1.0, pairs
