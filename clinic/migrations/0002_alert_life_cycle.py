import django.utils.timezone
from django.db import migrations, models

TIERS = [(1, "Emergency"), (2, "Same day"), (3, "See soon"), (4, "Routine")]
NEW_IN_ALERT = {
    "version": models.IntegerField(default=1),
    "urgency": models.SmallIntegerField(choices=TIERS, default=4),
    "evidence": models.JSONField(default=list),
    "raised_at": models.DateTimeField(default=django.utils.timezone.now),
    "handled_version": models.IntegerField(default=0),
    "handled_detail": models.TextField(blank=True, default=""),
    "seen": models.JSONField(default=list),
    "notify_at": models.DateTimeField(db_index=True, null=True),
    "notified_at": models.DateTimeField(db_index=True, null=True),
    "times_notified": models.IntegerField(default=0),
}


class Migration(migrations.Migration):
    dependencies = [("clinic", "0001_initial"), ("diary", "0004_subscriptions_by_user")]

    operations = [
        migrations.RemoveIndex("alert", "alert_by_urgency"),
        *(
            migrations.AddField("alert", name, field, preserve_default=name != "handled_detail")
            for name, field in NEW_IN_ALERT.items()
        ),
        migrations.AlterField("alert", "reason", models.SmallIntegerField()),
        migrations.AlterField("alert", "size", models.IntegerField(default=0)),
        migrations.AlterField("alert", "handled_size", models.IntegerField(default=0)),
        migrations.AlterField("note", "about", models.TextField(blank=True)),
        migrations.AddField(
            "snapshot", "unread_notes", models.IntegerField(db_index=True, default=0)
        ),
        migrations.CreateModel(
            "ReadNote",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=32)),
                ("patient", models.ForeignKey("diary.patient", models.CASCADE, db_index=False)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("patient", "digest"), name="one_read_note")
                ]
            },
        ),
    ]
