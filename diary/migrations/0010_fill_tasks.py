"""Apart from the schema changes on either side, which PostgreSQL cannot mix with changed rows."""

from django.db import migrations


def fill(apps, schema_editor):
    Task, patients = apps.get_model("diary", "Task"), apps.get_model("diary", "Patient").objects
    # Every review is due at once, since the worklist has reasons that release 0.1.0 lacked.
    tasks = [Task(kind="review", patient_id=pk) for pk in patients.values_list("pk", flat=True)]
    for kind, column in (("score", "rescore_at"), ("recount", "recount_at"), ("remind", "remind_at")):
        rows = patients.exclude(**{column: None}).values_list("pk", column)
        tasks += [Task(kind=kind, patient_id=pk, due_at=due_at) for pk, due_at in rows]
    for job in apps.get_model("diary", "Job").objects.all():
        tasks.append(Task(kind="train", job=job, due_at=job.due_at, attempts=job.attempts))
    for source in apps.get_model("diary", "Import").objects.filter(state__in=["reading", "storing"]):
        turn = {"due_at": source.leased_until, "attempts": source.attempts}
        tasks.append(Task(kind="import", source=source, **turn))
    Task.objects.bulk_create(tasks, batch_size=1000)


class Migration(migrations.Migration):
    dependencies = [("diary", "0009_tasks")]

    # Only an empty database goes backwards, when an older backup is restored into it.
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
