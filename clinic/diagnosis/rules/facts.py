"""A case as the criteria read it. It notes what it lacked, which gives the questions to ask."""

from collections.abc import Callable, Mapping
from math import inf
from typing import Any, NamedTuple

from diary.rules.intake.answers import Case
from diary.rules.logic import Answer, any_of


class AtLeast(float):
    """A lower bound, such as a count from a diary that began after the headaches did."""


class Facts:
    """Answers questions about a case, and notes the keys that it `lacked`."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.lacked: list[str] = []

    def get(self, key: str) -> Any:
        if self.case.get(key) is None:
            self.lacked.append(key)
        return self.case.get(key)

    def is_in(self, key: str, *values: str) -> Answer:
        value = self.get(key)
        return None if value is None else value in values

    def has(self, key: str, *options: str) -> Answer:
        """Whether any of these was ticked. A diary gives a mapping, since it can know only some."""
        value = self.get(key)
        if isinstance(value, Mapping):
            return any_of(*(value.get(option) for option in options))
        return None if value is None else any(option in value for option in options)

    def between(self, key: str, least: float, most: float = inf) -> Answer:
        if (value := self.get(key)) is None:
            return None
        if isinstance(value, AtLeast) and value <= most and (value < least or most < inf):
            return None
        return bool(least <= value <= most)


Test = Callable[[Facts], Answer]


class Diagnosis(NamedTuple):
    """An ICHD-3 diagnosis, with a test for the text of each criterion."""

    code: str
    name: str
    criteria: Mapping[str, Test]

    def answers(self, facts: Facts) -> list[Answer]:
        return [test(facts) for test in self.criteria.values()]
