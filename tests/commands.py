import csv
import io

from django.core.management import call_command


def command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
    return output.getvalue()


def exported(kind, clinic):
    return list(csv.DictReader(io.StringIO(command("export", kind, "--clinic", clinic.slug))))
