"""Run the manual's examples, page by page, each in an empty folder.

Blocks of `sh` and `python` are run in order, and a block with a title is saved as that file.
"""

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)


def examples(page):
    blocks = BLOCK.findall(page.read_text())
    return [block for block in blocks if block[1] or block[0] in ("sh", "python")]


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name)
def test_the_examples_run(page, cli):
    names = {"__name__": "example"}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for language, title, text in examples(page):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(text)
        elif language == "python":
            exec(compile(text, name(page), "exec"), names)
        elif commands := plain_commands(text):
            for arguments in commands:
                ended = cli(*arguments)
                assert ended.status == 0, (arguments, ended.err)
        else:
            subprocess.run(["bash", "-ec", text], env=os.environ | {"PATH": path}, check=True)


def plain_commands(text):
    """Return the arguments of each line if none needs a shell. They start faster in process."""
    lines = [shlex.split(line, comments=True) for line in text.replace("\\\n", " ").splitlines()]
    lines = [words for words in lines if words]
    is_plain = all(
        words[0] == "neuromod" and not re.search(r"[|&;<>$*]|\.py\b|\bros\b", " ".join(words))
        for words in lines
    )
    return [words[1:] for words in lines] if is_plain else []


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text())
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_generated_pages_are_up_to_date():
    pages = runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]()
    stale = [name(page) for page, text in pages.items() if page.read_text() != text]
    assert not stale, "run: make docs"
