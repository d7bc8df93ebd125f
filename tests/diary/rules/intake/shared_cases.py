"""Reads cases.yaml, for test_shared_cases.py here and test_intake_rules.py in the browser."""

from dataclasses import dataclass, field
from pathlib import Path

import yaml


@dataclass
class Case:
    person: dict = field(default_factory=dict)
    headaches: list = field(default_factory=lambda: [{}])
    finished: bool = False
    recorded_age: int | None = None
    urgency: str | None = None
    signs: list = field(default_factory=list)
    asks: list = field(default_factory=list)
    skips: list = field(default_factory=list)
    waits: list = field(default_factory=list)

    @property
    def answers(self):
        return {"person": self.person, "headaches": self.headaches}


CASES = {
    name: Case(**fields)
    for name, fields in yaml.safe_load(Path(__file__).with_name("cases.yaml").read_text()).items()
}
