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
    assert set(re.findall(r"(?:`|^)make ([\w-]+)", "".join(PAGES.values()), re.MULTILINE)) <= set(
        targets
    )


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
