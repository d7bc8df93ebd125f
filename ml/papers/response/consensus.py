"""The splits that recur in many random trees. It describes the data, and predicts nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ml.evaluation.folds import duplicate_groups, stratified_folds
from ml.papers.response.classifiers import RANDOM_TREE
from ml.papers.response.methods import PaperClassifier
from ml.reports import TreeEdge

QUANTILES = (0.99, 0.9, 0.9)  # One for each level.
SEARCHES = 8
TREES_PER_FOLD = 10
MOST_PER_LEVEL = 6  # So that it can be read.

Edge = tuple[str, str]  # A parent's feature and its child's. The root's parent is "".


def threshold(counts: Iterable[int], quantile: float) -> float:
    return float(np.quantile(list(counts), quantile))


def consensus_tree(X: pd.DataFrame, y: np.ndarray) -> list[TreeEdge]:
    """Find, level by level, the commonest edges that hang from a node of the level above."""
    levels: list[Counter[Edge]] = [Counter() for _ in QUANTILES]
    folds, random = stratified_folds(duplicate_groups(X), y, 10), np.random.default_rng(0)
    for seed in range(SEARCHES):
        search = PaperClassifier("random-tree", "sa", random_state=seed).fit(X, y)
        rows = search.categories_.transform(X) * search.weights_
        for train, _ in folds * TREES_PER_FOLD:
            tree = clone(RANDOM_TREE).set_params(max_depth=len(QUANTILES))
            tree.set_params(random_state=random.integers(2**31)).fit(rows[train], y[train])
            for level, edge in _edges(tree.tree_, search.categories_.names_):
                levels[level][edge] += 1

    kept, parents = [], {""}
    for level, (counts, quantile) in enumerate(zip(levels, QUANTILES, strict=True)):
        least = threshold(counts.values() or [0], quantile)
        edges = [(edge, n) for edge, n in counts.most_common() if n >= least and edge[0] in parents]
        edges = edges[: MOST_PER_LEVEL if level else 1]
        kept += [TreeEdge(level=level, parent=a, feature=b, count=n) for (a, b), n in edges]
        parents = {child for (_, child), _ in edges}
    return kept


def _edges(
    tree: Any, names: Sequence[str], node: int = 0, level: int = 0, parent: str = ""
) -> Iterator[tuple[int, Edge]]:
    if tree.feature[node] >= 0:
        name = names[tree.feature[node]]
        yield level, (parent, name)
        for child in (tree.children_left[node], tree.children_right[node]):
            yield from _edges(tree, names, child, level + 1, name)
