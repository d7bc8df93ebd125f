"""Gives each alert its tier, and each handled one the evidence that its handler had seen.

That is taken to be the entries dated up to the handling. Without it, all would come back.
"""

from collections import defaultdict
from datetime import UTC, date, datetime, time, timedelta

from django.db import migrations
from django.utils import timezone

from diary.rules.intake.flags import FLAGS
from diary.rules.overuse import THRESHOLDS
from diary.rules.red_flags import EMERGENCY_SIGNS

RED_FLAG, LONG_ATTACK, OVERUSE, WORSENING, HIT6_RISE = 1, 2, 3, 4, 5
INJECTION_DUE, AUTHORISATION, INTAKE = 8, 9, 10
EMERGENCY, SAME_DAY, SEE_SOON = 1, 2, 3
LEAST_HANDLED_FIRST = ["open", "snoozed", "acknowledged", "resolved"]
MONTH = timedelta(28)


def convert(apps, schema_editor):
    Alert = apps.get_model("clinic", "Alert")
    _add_missing_red_flags(apps)
    items = defaultdict(list)
    for alert in Alert.objects.select_related("flag").order_by("pk"):
        items[alert.patient_id, alert.reason, _subject(alert)].append(alert)
    for (_, _, subject), alerts in items.items():
        # What was done about the others stays in the patient's notes.
        kept = min(alerts, key=lambda a: (not a.holds, LEAST_HANDLED_FIRST.index(a.state), -a.pk))
        if kept.flag:
            _join_red_flags(apps, kept, alerts)
        else:
            _describe(apps, kept)
        if kept.urgency <= SAME_DAY and kept.state == "open" and kept.holds:
            kept.times_notified = 1 if kept.flag and not any(a.email_due_at for a in alerts) else 0
            kept.notify_at = timezone.now()
        Alert.objects.filter(pk__in=[a.pk for a in alerts if a is not kept]).delete()
        kept.subject, kept.raised_at = subject, datetime.combine(kept.raised_on, time(), UTC)
        kept.save()


def _subject(alert):
    if alert.flag:
        return alert.flag.sign
    is_one_item = alert.reason in (OVERUSE, HIT6_RISE, INJECTION_DUE, AUTHORISATION)
    return "" if is_one_item else alert.subject


def _add_missing_red_flags(apps):
    """Those reported in the last seconds before the upgrade, or while no worker ran."""
    old_import = {"import_id__isnull": False, "date__lt": timezone.now().date() - MONTH}
    flags = apps.get_model("diary", "RedFlag").objects.filter(alert=None)
    for flag in list(flags.exclude(**old_import)):
        apps.get_model("clinic", "Alert").objects.create(
            patient_id=flag.patient_id,
            flag=flag,
            reason=RED_FLAG,
            subject=flag.key,
            detail=f"{EMERGENCY_SIGNS[flag.sign]}, at {flag.at:%H:%M} on {flag.date:%d %b %Y}",
            raised_on=flag.date,
            email_due_at=timezone.now(),
        )


def _join_red_flags(apps, kept, alerts):
    handled = [alert.flag for alert in alerts if alert.state != "open"]
    kept.urgency = EMERGENCY
    kept.evidence = sorted(alert.flag.key for alert in alerts)
    kept.seen = sorted(flag.key for flag in handled)
    flags = apps.get_model("diary", "RedFlag").objects
    flags.filter(pk__in=[flag.pk for flag in handled]).update(seen=True)


def _describe(apps, alert):
    last = alert.handled_on or date.min + 3 * MONTH

    def rows(model, within=None):
        found = apps.get_model("diary", model).objects.filter(patient=alert.patient_id)
        return found.filter(
            date__range=(last - within + timedelta(1) if within else date.min, last)
        )

    seen, size = [], 0
    if alert.reason == RED_FLAG:
        alert.urgency = EMERGENCY if alert.detail.startswith("Emergency") else SAME_DAY
        alert.detail = alert.detail.partition(": ")[2].removesuffix(
            ". The answer has since changed"
        )
        intakes = apps.get_model("diary", "Intake").objects.filter(patient=alert.patient_id)
        seen = alert.evidence = [f"{key} 0" for key in intakes.values_list("key", flat=True)]
    elif alert.reason == LONG_ATTACK:
        alert.urgency, size = SEE_SOON, int(alert.detail.split()[0])
        seen = [row.key for model in ("Attack", "CheckIn") for row in rows(model, 3 * MONTH)]
    elif alert.reason == OVERUSE:
        doses = list(rows("Dose", MONTH).filter(deleted=False))
        seen = [dose.key for dose in doses]
        size = len({(d.date, d.drug_class) for d in doses if d.drug_class in THRESHOLDS})
    elif alert.reason == WORSENING:
        seen = [str(day.date) for day in rows("Day", MONTH).filter(headache=True)]
        size = len(seen)
    elif alert.reason == HIT6_RISE:
        answered = (
            rows("Questionnaire").filter(instrument="hit6", deleted=False).exclude(score=None)
        )
        scores = list(answered.order_by("date", "pk"))
        seen, size = [row.key for row in scores], scores[-1].score if scores else 0
    elif alert.reason in (INJECTION_DUE, AUTHORISATION):
        size = date.fromisoformat(alert.subject).toordinal()
    elif alert.reason == INTAKE:
        soon = [flag.text for flag in FLAGS if flag.text.lower() in alert.detail]
        seen, alert.urgency = [*soon, "sent"], SEE_SOON if soon else alert.urgency
    if alert.handled_on:
        alert.seen, alert.handled_size = sorted(seen), size
    alert.size = size


class Migration(migrations.Migration):
    dependencies = [("clinic", "0002_alert_life_cycle")]

    # Only an empty database goes backwards, when an older backup is restored into it.
    operations = [migrations.RunPython(convert, migrations.RunPython.noop)]
