"""Scoring links and clusters as TDT does."""

from newsloom.evaluation.bcubed import BCubed, bcubed
from newsloom.evaluation.cost import (
    CostModel,
    Curve,
    Errors,
    EvaluationError,
    actual_cost,
    curve,
    errors,
    minimum_cost,
)

__all__ = [
    "BCubed",
    "CostModel",
    "Curve",
    "Errors",
    "EvaluationError",
    "actual_cost",
    "bcubed",
    "curve",
    "errors",
    "minimum_cost",
]
