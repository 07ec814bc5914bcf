"""The docs agree with the code."""

import re
from pathlib import Path

import pytest
from msgspec.structs import fields

import tieout
from tieout.checking.policy import RULES
from tieout.config import Config

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def text(name):
    return (ROOT / name).read_text()


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor


def test_the_readme_lists_every_page():
    assert all(f"(docs/{page.name})" in text("README.md") for page in PAGES[1:])


def test_every_rule_has_a_section():
    assert set(re.findall(r"(?m)^### (\S+)$", text("docs/rules.md"))) == set(RULES)


def test_every_config_key_and_public_name_is_documented():
    assert all(f"`{field.encode_name}`" in text("docs/config.md") for field in fields(Config))
    assert all(f"`{name}" in text("docs/check.md") for name in tieout.__all__)


def test_the_readmes_finding_is_the_demos(cli):
    shown = re.search(r"```text\n(.*?)```", text("README.md"), re.DOTALL)[1]
    assert shown in cli("demo").out
