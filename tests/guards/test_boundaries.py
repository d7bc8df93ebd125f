"""Fails if `diary` names a part of `clinic`, or holds a module that only other apps use.

Imports are checked by `lint-imports`. These are the links that it cannot see.
"""

import ast
import re
import subprocess
import sys

import grimp
import pytest
from django.apps import apps
from django.urls import get_resolver

from tests.servers import ROOT, environment


def url_names(patterns, namespace=""):
    """Yields each URL's name, with the module of its view."""
    for entry in patterns:
        if hasattr(entry, "url_patterns"):
            inner = f"{namespace}{entry.namespace}:" if entry.namespace else namespace
            yield from url_names(entry.url_patterns, inner)
        elif entry.name:
            yield namespace + entry.name, entry.callback.__module__


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph("diary", "clinic", cache_dir=None)


@pytest.fixture(scope="module")
def clinic_name(graph):
    """Matches a module, model, table, URL, template or static file of the clinic's app."""
    names = set(graph.find_children("clinic"))
    for model in apps.get_app_config("clinic").get_models():
        names |= {model._meta.label, model._meta.label_lower, model._meta.db_table}
    urls = url_names(get_resolver().url_patterns)
    names |= {name for name, module in urls if module.startswith("clinic.")}
    return re.compile(rf"(?<![\w.-])(?:(?:{'|'.join(map(re.escape, names))})(?![\w-])|clinic/)")


def python_strings(source):
    """Returns every string but the docstrings."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (node for node in nodes if isinstance(node, ast.Constant))
    return [n.value for n in constants if isinstance(n.value, str) and n not in docstrings]


def template_strings(source):
    return [text for _, text in re.findall(r"""(?=(["'])(.*?)\1)""", source)]


def test_the_diary_names_nothing_of_the_clinic(clinic_name):
    found = [
        (str(path.relative_to(ROOT)), text)
        for pattern, strings in (
            ("**/*.py", python_strings),
            ("templates/**/*.*", template_strings),
        )
        for path in (ROOT / "diary").glob(pattern)
        if "migrations" not in path.parts
        for text in strings(path.read_text())
        if clinic_name.search(text)
    ]
    assert found == []


@pytest.mark.parametrize(
    ("strings", "source"),
    [
        (python_strings, 'deleted.get("clinic.ModelVersion")'),
        (python_strings, 'import_string("clinic.worklist.alerts.raise_reported")'),
        (python_strings, 'f"SELECT {columns} FROM clinic_alert"'),
        (python_strings, 'redirect(f"/clinic/{slug}/")'),
        (template_strings, """<a href="{% url 'clinic:import' slug 1 %}">"""),
        (template_strings, "{% url 'record-csv' 1 %}"),
        (template_strings, '{% include "clinic/parts/alerts.html" %}'),
    ],
)
def test_the_guard_notices_each_kind_of_name(clinic_name, strings, source):
    assert any(map(clinic_name.search, strings(source)))


def test_every_module_of_the_diary_has_a_user_there(graph):
    wiring = [ROOT / "deploy/urls.py", *(ROOT / "deploy/settings").glob("*.py")]
    named = [f"{text}." for path in wiring for text in python_strings(path.read_text())]
    unused = [
        module
        for module in graph.find_descendants("diary")
        if not graph.find_children(module)
        and ".migrations." not in module
        and not any(text.startswith(f"{module}.") for text in named)
        and not any(
            user.startswith("diary.") for user in graph.find_modules_that_directly_import(module)
        )
    ]
    assert sorted(unused) == []


def test_every_process_hears_the_diarys_signals(tmp_path):
    """A command loads no views, so it has only the receivers that start-up connects.

    Connecting them must not load the exports, which would slow every command.
    """
    script = (
        "import django; django.setup();"
        "from diary.imports.undoing import taken_out, taking_out;"
        "assert all(s.has_listeners() for s in (taken_out, taking_out));"
        "import sys; assert 'clinic.exports' not in sys.modules"
    )
    env = environment(tmp_path, DJANGO_SETTINGS_MODULE="deploy.settings")
    subprocess.run([sys.executable, "-c", script], env=env, cwd=ROOT, check=True)


def test_features_hold_no_plain_sql():
    sources = (path for app in ("diary", "clinic") for path in (ROOT / app).rglob("*.py"))
    found = {
        str(path.relative_to(ROOT))
        for path in sources
        if "migrations" not in path.parts
        and re.search(r"\.(cursor|raw|extra)\(|RawSQL", path.read_text())
    }
    assert found == {"diary/bulk.py", "clinic/administration/storage.py"}
