"""Runs the examples of README.md and docs/*.md.

In a ```console block, a `$ ` line is run by bash and what follows is its output, then its standard error.
`$ cat FILE` creates FILE if it does not exist, and the blocks of a page share a folder.
Times (`0.003 s`, `2024-01-31T09:30:00Z`) are masked, `...` is any lines, and ```sh blocks are not run.
"""

import re
import subprocess

import pytest
from conftest import REPOSITORY, TIMEOUT

BLOCK = re.compile(r"^```console\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
TIME = re.compile(r"\b\d+\.\d+ s\b|\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")
PAGES = [
    page
    for page in sorted([*REPOSITORY.glob("README.md"), *REPOSITORY.glob("docs/*.md")])
    if BLOCK.search(page.read_text())
]


def examples(page):
    for block in BLOCK.findall(page.read_text()):
        before, *parts = COMMAND.split(block)
        assert not before, f"a console block starts with no command: {before}"
        yield from zip(parts[::2], parts[1::2], strict=True)


def fits(output, shown):
    lines = TIME.sub("TIME", shown).splitlines()
    pattern = "".join(r"(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in lines)
    return re.fullmatch(pattern, TIME.sub("TIME", output))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_print_what_the_page_shows(keyway, page):
    env = keyway.env | {"PATH": f"{keyway.binary.parent}:{keyway.env['PATH']}", "COLUMNS": "100"}
    named = set()  # a file that an earlier command should have written is compared, never created
    for command, shown in examples(page):
        file = re.fullmatch(r"cat ([\w./-]+)", command)
        if file and file[1] not in named and not (keyway.folder / file[1]).exists():
            keyway.write(file[1], shown)
            continue
        named.update(command.split())
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=keyway.folder,
            env=env,
            input="",
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
            check=False,
        )
        output = done.stdout + done.stderr
        assert fits(output, shown), f"$ {command}\nprints:\n{output}\nand the page shows:\n{shown}"
