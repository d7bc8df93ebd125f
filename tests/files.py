"""Made-up files in other apps' layouts."""

import csv
import io
import json
import random
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile

from diary.imports import storing, uploads
from diary.imports.contents import Answers, Contents
from diary.imports.formats import diaries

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


SPREADSHEET = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'


def row(*texts):
    cells = (f'<c t="inlineStr"><is><t>{text}</t></is></c>' for text in texts)
    return f"<row>{''.join(cells)}</row>"


def raw_workbook(rows="", *, strings="", styles="", sheets=1, noise=0):
    """A day's diary, then any XML. `noise` is bytes that do not pack, which hide the padding."""
    kind, types = (
        "application/vnd.openxmlformats-officedocument.spreadsheetml",
        "schemas.openxmlformats.org",
    )
    relations = f"http://{types}/officeDocument/2006/relationships"
    hidden = f"<!--{random.Random(0).randbytes(noise).hex()}-->"
    table = row("date", "headache", "notes") + row("2026-06-01", "yes") + rows
    listed = "".join(f'<sheet name="S{n}" sheetId="{n + 1}" r:id="a"/>' for n in range(sheets))
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="http://{types}/package/2006/content-types">'
            f'<Override PartName="/xl/workbook.xml" ContentType="{kind}.sheet.main+xml"/>'
            f'<Override PartName="/xl/strings.xml" ContentType="{kind}.sharedStrings+xml"/></Types>',
            "xl/workbook.xml": f'<workbook {SPREADSHEET} xmlns:r="{relations}"><sheets>{listed}</sheets></workbook>',
            "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="http://{types}/package/2006/relationships">'
            f'<Relationship Id="a" Type="{relations}/worksheet" Target="sheet.xml"/></Relationships>',
            "xl/sheet.xml": f"<worksheet {SPREADSHEET}>{hidden}<sheetData>{table}</sheetData></worksheet>",
            "xl/strings.xml": f"<sst {SPREADSHEET}>{hidden}{strings}</sst>",
            "xl/styles.xml": f"<styleSheet {SPREADSHEET}>{hidden}<fonts><font/></fonts><fills/><borders/>"
            f"<cellXfs><xf/>{styles}</cellXfs></styleSheet>",
        }
    )


def record(*rows):
    return json.dumps({"format": "cephalog-record", "version": 1, "rows": rows})


def year_long_attacks(patients):
    return "patient,date,end date\n" + "".join(
        f"P{n},2025-01-13,2025-12-31\n" for n in range(patients)
    )


def padded(times):
    """Small files that stand for far more, each with a part of the message that refuses it."""

    def wide_xml():
        attributes = " ".join(f'a{n}=""' for n in range(15_000 * times))
        return APPLE.replace("<Extra/>", f"<a {attributes}/>", 1)

    return {
        "empty cells": (
            lambda: raw_workbook(f"<row>{'<c/>' * 1000}</row>" * 400 * times),
            "times its size",
        ),
        "a long row": (
            lambda: raw_workbook(f"<row>{'<c/>' * 80_000 * times}</row>", noise=30_000),
            "a row or text",
        ),
        "a long shared string": (
            lambda: raw_workbook(strings=f"<si>{'<r/>' * 80_000 * times}</si>", noise=30_000),
            "a row or text",
        ),
        "empty shared strings": (
            lambda: raw_workbook(strings="<si/>" * 300_000 * times),
            "times its size",
        ),
        "one string in every cell": (
            lambda: raw_workbook(
                ("<row>" + '<c t="s"><v>0</v></c>' * 50 + "</row>") * 12 * times,
                strings=f"<si><t>{'a' * 30_000}</t></si>",
            ),
            "times its size",
        ),
        "styles": (
            lambda: raw_workbook(styles="<xf/>" * 260_000 * times, noise=90_000),
            "too many styles",
        ),
        "rows among the styles": (
            lambda: raw_workbook(styles="<row/>" * 260_000 * times, noise=90_000),
            "too many styles",
        ),
        "a deep sheet": (
            lambda: raw_workbook("<a>" * 9000 * times + "</a>" * 9000 * times),
            "nested",
        ),
        "sheets that share a part": (
            lambda: raw_workbook(row("") * 500, sheets=40 * times),
            "damaged",
        ),
        "wide JSON": (
            lambda: '{"rows": [' + "{}," * 600_000 * times + "{}]}",
            "rows cannot be read",
        ),
        "wide JSON in a row": (
            lambda: '{"rows": [[' + "{}," * 600_000 * times + "{}]]}",
            "a value of over",
        ),
        "wide JSON elsewhere": (
            lambda: '{"a": [' + "{}," * 600_000 * times + "{}]}",
            "a value of over",
        ),
        "deep JSON": (lambda: '{"rows": [' + "[" * 9000 * times, "nested"),
        "a long line": (lambda: "date,headache\n" + "," * 3_000_000 * times, "characters long"),
        "a row of many lines": (
            lambda: "date,headache\n" + '"\n",,,' * 180_000 * times,
            "characters long",
        ),
        "many columns": (
            lambda: "date,headache," + "a," * 2000 + "\n" + "1\n" * 9000 * times,
            "columns",
        ),
        "year-long attacks": (lambda: year_long_attacks(700 * times), "days and entries"),
        "wide XML": (wide_xml, "The XML has"),
    }


def as_file(content):
    return io.BytesIO(content if isinstance(content, bytes) else content.encode())


def read(content, zone=None, **answers):
    """What the reader finds, with no database."""
    contents = Contents(Answers(**answers))
    contents.zone_of = (lambda reference: zone) if zone else contents.zone_of
    storing.refuse_bad_rows(diaries.read(as_file(content), contents))
    return contents


def upload(client, path, content, name="diary.csv"):
    page = client.post(
        path, {"file": SimpleUploadedFile(name, as_file(content).read())}, follow=True
    )
    return page.request["PATH_INFO"], page.text


def work_through_uploads():
    """The worker's sweep, without its child process, which cannot see a test's database."""
    uploads.run_due(uploads.work)


def shown(client, path):
    """The form as a browser would send it back."""
    form = client.get(path).context["form"]
    return {field.name: field.value() for field in form if field.value() is not None}
