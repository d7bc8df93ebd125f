from django.db import migrations

NOW_IN_TASKS = {
    "patient": ("rescore_at", "review_at", "recount_at", "remind_at"),
    "job": ("due_at", "leased_until", "attempts"),
    "import": ("leased_until", "attempts"),
}


class Migration(migrations.Migration):
    dependencies = [("diary", "0010_fill_tasks")]

    operations = [
        migrations.RemoveField(model, name)
        for model, names in NOW_IN_TASKS.items()
        for name in names
    ]
