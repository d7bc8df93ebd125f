"""Tells staff of red flags, and tells them again of an emergency that nobody has acknowledged."""

from collections import Counter
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from clinic.models import Alert
from clinic.pages import words
from clinic.worklist import lists
from diary.models import Clinic, Membership, Notification
from diary.rules.urgency import Urgency
from diary.work import outbox
from diary.work.delivery import Message

QUIET_FOR = timedelta(minutes=1)  # After a message. Only something more urgent breaks it.
MOST_DOUBLINGS = 5


def notify_due() -> None:
    due = Alert.objects.filter(notify_at__lte=timezone.now())
    for clinic in Clinic.objects.filter(pk__in=due.values("patient__clinic")):
        _notify(clinic)


@transaction.atomic
def send_test(member: Membership) -> int:
    """Queues a test, and clears earlier failures. Returns how many mailboxes and browsers get it."""
    undelivered(member.clinic).filter(user=member.user, due_at=None).delete()
    message = Message("Cephalog: a test", "Red flags will reach you here.", _link(member.clinic))
    return _send(member, outbox.Kind.TEST, message)


def undelivered(clinic: Clinic) -> QuerySet[Notification]:
    return outbox.undelivered().filter(clinic=clinic)


def reaches_anyone(clinic: Clinic) -> bool:
    staff = clinic.memberships.filter(user__is_active=True)
    return settings.SENDS_EMAIL or staff.filter(user__push_subscriptions__isnull=False).exists()


@transaction.atomic
def _notify(clinic: Clinic) -> None:
    """Queues one message for every red flag that staff have not heard of, even if not yet due."""
    now = timezone.now()
    alerts = Alert.objects.filter(patient__clinic=clinic)
    waiting = alerts.filter(Q(notify_at__lte=now) | Q(notify_at__gt=now, times_notified=0))
    # One that another worker or a write holds is left to the next sweep.
    items = list(waiting.select_for_update(skip_locked=True, of=["self"]))
    if not any(item.notify_at and item.notify_at <= now for item in items):
        return
    as_urgent = alerts.filter(urgency__lte=min(item.urgency for item in items))
    just_told = as_urgent.filter(notified_at__range=(now - QUIET_FOR, now)).order_by("notified_at")
    if told_at := just_told.values_list("notified_at", flat=True).last():
        Alert.objects.filter(pk__in=[item.pk for item in items]).update(
            notify_at=told_at + QUIET_FOR
        )
        return

    message = _message(clinic, is_repeat=any(item.times_notified for item in items))
    for member in clinic.memberships.filter(user__is_active=True).select_related("user"):
        _send(member, outbox.Kind.RED_FLAG, message)
    for item in items:
        patience = clinic.escalation_minutes * 2 ** min(item.times_notified, MOST_DOUBLINGS)
        item.notify_at = now + timedelta(minutes=patience) if item.is_emergency else None
        item.notified_at, item.times_notified = now, item.times_notified + 1
    Alert.objects.bulk_update(items, ["notify_at", "notified_at", "times_notified"])


def _send(member: Membership, kind: Notification.Kind, message: Message) -> int:
    user = member.user
    return outbox.add(
        kind, message, to=user, address=user.email, by_push=True, clinic=member.clinic
    )


def _message(clinic: Clinic, *, is_repeat: bool) -> Message:
    tiers = Counter(lists.open_flags(clinic).values_list("urgency", flat=True))
    waiting = ", ".join(
        f"{Urgency(tier).label}: {words.count(count, 'red flag')}"
        for tier, count in sorted(tiers.items())
    )
    if is_repeat:
        subject = "nobody has acknowledged an emergency"
    elif tiers[Urgency.EMERGENCY]:
        subject = "a patient needs urgent attention"
    else:
        subject = "a patient needs attention today"
    return Message(f"Cephalog: {subject}", f"Waiting on the worklist. {waiting}.", _link(clinic))


def _link(clinic: Clinic) -> str:
    return settings.PUBLIC_URL + reverse("clinic:worklist", args=[clinic.slug])
