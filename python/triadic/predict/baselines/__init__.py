"""The published heuristics that the learned predictors are compared with."""

from .heuristic import HEURISTICS, Heuristic, local_scores

__all__ = ["HEURISTICS", "Heuristic", "local_scores"]
