"""Naming topics after the functions of their units."""

from __future__ import annotations

import numpy as np
from scipy.optimize import linear_sum_assignment

from ufa.core.learning.labels import UNKNOWN


def function_table(topic: np.ndarray, topics: int, function: np.ndarray, count: int) -> np.ndarray:
    """The paper's table 3: (topic, function) shares of units, and last those with no function."""
    rows = topic != UNKNOWN
    table = np.zeros((topics, count + 1))
    np.add.at(table, (topic[rows], function[rows]), 1)
    return table / np.maximum(table.sum(axis=1, keepdims=True), 1)


def match_functions(table: np.ndarray) -> np.ndarray:
    """Each topic's column, one to one with the largest sum of shares.

    Topics beyond the number of functions that occur take their commonest.
    """
    occurring = np.flatnonzero(table.any(axis=0))
    names = table[:, occurring].argmax(axis=1)
    rows, columns = linear_sum_assignment(table[:, occurring], maximize=True)
    names[rows] = columns
    return occurring[names]
