"""Made-up files in other apps' layouts."""

import csv
import io
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile

from diary.importers import diaries
from diary.importers.contents import Answers, Contents
from diary.services import imports

BUDDY_HEADINGS = [
    *("#", "Started", "Lasted", "Start UTC Offset (min)", "End UTC Offset (min)", "Geohash"),
    *("Attack Types", "Attack Location", "Pain Level", "Affected Activities", "Potential Triggers"),
    *("Symptoms", "Most Bothersome Symptom", "Premonitory Symptoms", "Pain Positions"),
    *(
        f"{effect} {kind}"
        for kind in ("Medication", "Non Drug Relief Methods")
        for effect in ("Helpful", "Somewhat Helpful", "Unhelpful", "Unsure")
    ),
    "Notes",
]


def buddy(*attacks, headings=BUDDY_HEADINGS, events=1):
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerows(
        [["Date", "Time Period", "Description", "Notes"], *[["A cold", "", "", ""]] * events, []]
    )
    writer.writerow(headings)
    for number, attack in enumerate(attacks, 1):
        writer.writerow([({"#": number} | attack).get(name, "") for name in headings])
    return text.getvalue()


BUDDY = buddy(
    {"Started": "3/20/26 06:10", "Lasted": "Ongoing", "Start UTC Offset (min)": 120},
    {
        "Started": "3/7/26 23:00",
        "Lasted": "1d\n03h 30m",
        "Start UTC Offset (min)": -300,
        "End UTC Offset (min)": -240,
        "Geohash": "zzsecret",
        "Attack Location": "Secret place",
        "Pain Level": 7,
        "Symptoms": "Nausea, Pounding pain",
        "Pain Positions": "Right Eye, Right Temple",
        "Helpful Medication": "1x Zomig 2,5mg",
        "Unhelpful Medication": "2x Naproxen, 1x Mystery drops",
        "Notes": 'Slept, then "fine"\nagain',
    },
    {
        "Started": "3/2/26 9:00",
        "Lasted": "50m",
        "Pain Level": 2,
        "Unsure Medication": "No medication",
    },
)


def apple(*records, doctype="<!ELEMENT HealthData ANY>"):
    lines = (
        f'<Record type="HKCategoryTypeIdentifier{kind}" value="HKCategoryValue{value}" '
        f'startDate="2026-{start}:00 +0900" endDate="2026-{end}:00 +0900"><Extra/></Record>\n'
        for kind, value, start, end in records
    )
    return f'<?xml version="1.0"?>\n<!DOCTYPE HealthData [{doctype}]>\n<HealthData>\n{"".join(lines)}</HealthData>\n'


APPLE = apple(
    ("Headache", "SeverityModerate", "04-01 01:00", "04-01 06:00"),
    ("Headache", "SeverityNotPresent", "04-02 21:00", "04-02 21:00"),
    ("MenstrualFlow", "VaginalBleedingLight", "04-03 12:00", "04-03 12:00"),
    ("MenstrualFlow", "MenstrualFlowNone", "04-04 12:00", "04-04 12:00"),
    ("Nausea", "SeverityMild", "04-05 12:00", "04-05 12:00"),
    ("Headache", "SeverityUnspecified", "04-06 08:00", "04-06 08:00"),
)


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def as_file(content):
    return io.BytesIO(content if isinstance(content, bytes) else content.encode())


def read(content, zone=None, **answers):
    """What the reader finds, with no database."""
    contents = Contents(Answers(**answers))
    contents.zone_of = (lambda reference: zone) if zone else contents.zone_of
    imports.refuse_bad_rows(diaries.read(as_file(content), contents))
    return contents


def upload(client, path, content, name="diary.csv"):
    page = client.post(
        path, {"file": SimpleUploadedFile(name, as_file(content).read())}, follow=True
    )
    return page.request["PATH_INFO"], page.text


def shown(client, path):
    """The form as a browser would send it back."""
    form = client.get(path).context["form"]
    return {field.name: field.value() for field in form if field.value() is not None}
