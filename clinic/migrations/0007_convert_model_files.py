"""Rewrites model files and pins of release 0.1.0 for classes that have moved or changed.

A skops file is a zip whose `schema.json` names each class and lists its attributes. Editing that
loads no model, so this works wherever the classes go next.
"""

import io
import json
from hashlib import sha256
from zipfile import ZIP_DEFLATED, ZipFile

from django.db import migrations

MOVED = {
    "ml.diagnosis.training.Panel": "ml.diagnosis.panel.Panel",
    "ml.recurrence.ensemble.HistoryKNN": "ml.recurrence.vote.HistoryKNN",
    "ml.response.classifiers.NaiveBayes": "ml.learners.NaiveBayes",
    "ml.response.predictor.Predictor": "ml.response.predictor.ResponsePredictor",
    "ml.response.training.Predictors": "ml.response.training.ResponseModels",
}
SEEDED = (
    "BestClassifier BestResponseClassifier CaseMatcher HistoryKNN OneAgainstRestSVM "
    "RecurrenceEnsemble ResponsePredictor StackedClassifier"
).split()


def convert_object(node):
    path = f"{node.get('__module__')}.{node.get('__class__')}"
    if node.get("__loader__") != "ObjectNode" or not path.startswith("ml."):
        return node
    node["__module__"], _, name = MOVED.get(path, path).rpartition(".")
    node["__class__"], state = name, node["content"]
    if state["__loader__"] != "DictNode":
        return node
    attributes = state["content"]
    if name in SEEDED:
        attributes["random_state"] = plain(0)
    if name in ("Panel", "ResponseModels"):
        attributes = {key.rstrip("_"): value for key, value in attributes.items()}
    elif name == "StackedClassifier":
        attributes["selection"] = plain(None)
    elif name == "WangMendelClassifier":
        del attributes["decision"]
    elif name == "ResponsePredictor":
        attributes["model_"] = attributes["model"]
        attributes["classes_"] = attributes["model"]["content"]["content"]["classes_"]
    elif name == "RecurrenceEnsemble" and "linear_" in attributes:
        attributes["classes_"] = attributes["linear_"]["content"]["content"]["classes_"]
    text = {"__class__": "str", "__module__": "builtins", "__loader__": "TypeNode"}
    key_types = {"__class__": "list", "__module__": "builtins", "__loader__": "ListNode"}
    state.update(content=attributes, key_types=key_types | {"content": [text] * len(attributes)})
    return node


def plain(value):
    node = {"__class__": "str", "__module__": "builtins", "__loader__": "JsonNode"}
    return node | {"content": json.dumps(value), "is_json": True}


def convert_file(file):
    converted = io.BytesIO()
    with ZipFile(io.BytesIO(file)) as old, ZipFile(converted, "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            content = old.read(name)
            if name == "schema.json":
                content = json.dumps(json.loads(content, object_hook=convert_object))
            new.writestr(name, content)
    return converted.getvalue()


def convert(apps, schema_editor):
    versions = apps.get_model("clinic", "ModelVersion").objects
    for version in versions.defer("file", "report"):
        if sha256(version.file).hexdigest() == version.sha256:  # The worker discards a damaged one.
            file = convert_file(version.file)
            versions.filter(pk=version.pk).update(file=file, sha256=sha256(file).hexdigest())
        del version.file  # Or every file would be in memory at once.
    for pin in apps.get_model("clinic", "Pin").objects.exclude(hyperparameters=b""):
        pin.hyperparameters = convert_file(pin.hyperparameters)
        pin.save()


class Migration(migrations.Migration):
    dependencies = [("clinic", "0006_pin_pinned_versions")]

    # Only an empty database goes backwards, when an older backup is restored into it.
    operations = [migrations.RunPython(convert, migrations.RunPython.noop)]
