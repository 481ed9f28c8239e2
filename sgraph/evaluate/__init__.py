"""Question files, runs over them, metrics and the report."""

from sgraph.evaluate.items import Prediction
from sgraph.evaluate.report import Report
from sgraph.evaluate.run import evaluate

__all__ = ["Prediction", "Report", "evaluate"]
