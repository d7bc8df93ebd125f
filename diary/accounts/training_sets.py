"""Keeps track of whom the stored models learnt from, so that a withdrawal reaches them."""

from collections.abc import Iterable
from datetime import datetime

from django.db import transaction

from diary.models import Clinic, TrainingSet

Person = tuple[int | None, str]  # A patient's id and reference. Imported rows have only the second.


def lock(clinic: Clinic) -> None:
    """Makes changes to a clinic's models take turns. Take it before any patient's lock."""
    Clinic.objects.select_for_update(no_key=True).get(pk=clinic.pk)


@transaction.atomic
def begin(clinic: Clinic) -> TrainingSet:
    """Opens a training set. Call it before reading, so a withdrawal shows in the data or deletes it."""
    lock(clinic)
    return clinic.training_sets.create()


def fill(source: TrainingSet, people: Iterable[Person]) -> None:
    """Records whose data was read."""
    keys = {key for person in people for key in _keys(person)}
    TrainingSet.objects.filter(pk=source.pk).update(people=sorted(keys))


@transaction.atomic
def remove(clinic: Clinic, *people: Person, since: datetime | None = None) -> int:
    """Deletes every model version that holds one of them, pinned or not. Returns how many."""
    lock(clinic)
    keys = {key for person in people for key in _keys(person)}
    sets = clinic.training_sets.filter(opened_at__gte=since) if since else clinic.training_sets
    holding = [
        pk
        for pk, held in sets.values_list("pk", "people").iterator()
        if held is None or not keys.isdisjoint(held)
    ]
    # Each set takes the version that was trained on it, if any, and nothing else.
    total, by_model = clinic.training_sets.filter(pk__in=holding).delete()
    return total - by_model.get(TrainingSet._meta.label, 0)


def _keys(person: Person) -> set[str]:
    pk, reference = person
    keys = {f"id {pk}"} if pk else set()
    return keys | {f"ref {reference.lower()}"} if reference else keys
