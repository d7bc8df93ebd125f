import django.utils.timezone
from django.db import migrations, models

ID = models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")
FIELDS = {
    "id": ID,
    "kind": models.CharField(max_length=20),
    "patient": models.ForeignKey(
        "diary.patient", models.CASCADE, null=True, related_name="tasks", db_index=False
    ),
    "job": models.OneToOneField("diary.job", models.CASCADE, null=True),
    "source": models.OneToOneField("diary.import", models.CASCADE, null=True),
    "due_at": models.DateTimeField(default=django.utils.timezone.now),
    "priority": models.SmallIntegerField(choices=[(1, "Fresh"), (2, "Routine")], default=2),
    "generation": models.BigIntegerField(default=0),
    "attempts": models.IntegerField(default=0),
    "holder": models.UUIDField(null=True),
    "leased_until": models.DateTimeField(null=True),
}
OPTIONS = {
    "constraints": [models.UniqueConstraint(fields=["patient", "kind"], name="one_task")],
    "indexes": [models.Index(fields=["priority", "kind", "due_at"], name="task_by_turn")],
}


class Migration(migrations.Migration):
    dependencies = [("diary", "0008_changed_days")]

    operations = [migrations.CreateModel("Task", list(FIELDS.items()), OPTIONS)]
