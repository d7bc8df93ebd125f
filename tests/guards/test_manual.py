import re
import shlex

import pytest
from django.core.management import get_commands, load_command_class

from tests.servers import ROOT

PAGES = {path: path.read_text() for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
BLOCKS = "".join(
    block for text in PAGES.values() for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
)
LINES = re.findall(
    r"(?:^|[ /])cephalog ([a-z_]+\b[^#>|\n]*)", BLOCKS.replace("\\\n", ""), re.MULTILINE
)
MANUAL = "".join(PAGES.values())
# Bold marks something else on these pages: headings and best figures.
WITHOUT_OUR_LABELS = {"README.md", "architecture.md", "benchmarks.md"}


def source(*suffixes):
    files = (path for app in ("clinic", "deploy", "diary") for path in (ROOT / app).rglob("*"))
    return "".join(path.read_text() for path in files if path.suffix in suffixes)


def test_every_command_in_the_manual_is_one_that_cephalog_takes():
    assert len(LINES) > 15
    for name, *arguments in map(shlex.split, LINES):
        command = load_command_class(get_commands()[name], name)
        command.create_parser("cephalog", name).parse_args(arguments)


def test_every_command_is_in_the_manual():
    ours = {name for name, app in get_commands().items() if app in ("clinic", "deploy")}
    assert {name for name in ours if f"`{name}" not in PAGES[ROOT / "docs/operators.md"]} == set()


def test_every_make_target_in_the_manual_exists():
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    assert set(re.findall(r"(?:`|^)make ([\w-]+)", MANUAL, re.MULTILINE)) <= set(targets)


def test_the_manual_has_every_setting_and_no_other():
    setting = re.compile(r"CEPHALOG_[A-Z_]*[A-Z]\b")
    documented = set(setting.findall(MANUAL))
    assert set(setting.findall(source(".py"))) - documented == set()
    assert documented - set(setting.findall(source(".py", ".yaml"))) == set()


def test_every_label_in_the_manual_is_in_the_product():
    """A label is bold text, or a step of a bold path. A bold sentence is only emphasis."""
    text = "".join(page for path, page in PAGES.items() if path.name not in WITHOUT_OUR_LABELS)
    text = re.sub(r"## (Microsoft Entra ID|Keycloak)\n.*?(?=\n## )", "", text, flags=re.DOTALL)
    bold = re.findall(r"\*\*(.+?)\*\*", " ".join(text.split()))
    labels = {label for path in bold if not path.endswith(".") for label in path.split(" → ")}
    # "Mark 2 as read" is also "Mark as read".
    without_options = re.sub(r"{% if [^%]*%}[^%]*{% endif %}", "", source(".html"))
    product = source(".py", ".html", ".js") + without_options
    assert len(labels) > 100
    assert {label for label in labels if label not in product} == set()


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)", PAGES[ROOT / "README.md"]))
    assert listed == {path.name for path in (ROOT / "docs").glob("*.md")}


def test_the_manual_shows_every_screenshot_and_no_other():
    shown = set(re.findall(r"screenshots/([\w-]+\.png)", MANUAL))
    assert shown == {path.name for path in (ROOT / "docs/screenshots").glob("*.png")}


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^#)]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / file).resolve() if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", PAGES[target], re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings
            ]
