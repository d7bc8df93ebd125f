"""Validation results as titled sections, for both the Models page and `study`."""

from typing import Any

from clinic.prediction.reports import diagnosis, recurrence, response

REPORTS: dict[str, Any] = {"recurrence": recurrence, "response": response, "diagnosis": diagnosis}
