"""Runs the examples of a Markdown page, in a folder that holds the sample as stories.jsonl.

    ```console                 each "$ " command must succeed; output, if shown, must match
    ```python                  the page's blocks run last, as one script
    ```json title="a.jsonl"    a block of any language with a title is written as that file
    ```sh                      is not run: for installing, and for what runs until Ctrl-C

Words after the language: `fails` if the commands exit non-zero, and `server` to give the page a
running system that holds the sample, in NEWSLOOM_SERVER. In output, "..." stands for any text, and
spacing is ignored. Write "..." for a number only if it varies: a process id, a time, or a score or
id that the model gives.
"""

import os
import re
import shutil
import sys
from contextlib import ExitStack
from dataclasses import dataclass

from newsloom import sample
from tests.support.news import SAMPLE
from tests.support.stack import Stack
from tests.support.tools import run

_BLOCK = re.compile(r"^```(\w*)([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_ADDRESS = re.compile(r"(?:127\.0\.0\.1|localhost):74(\d\d)")
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)


@dataclass
class Block:
    line: int
    language: str
    words: str
    body: str


class Page:
    def __init__(self, path):
        self.path = path
        text = path.read_text("utf-8")
        self.blocks = [
            Block(text.count("\n", 0, match.start()) + 1, *match.groups())
            for match in _BLOCK.finditer(text)
        ]
        self.examples = [block for block in self.blocks if block.language in ("console", "python")]

    def run(self, folder):
        shutil.copy(sample.STORIES, folder)
        with ExitStack() as running:
            options = {"cwd": folder, "env": dict(os.environ)}
            script = ""
            if any("server" in block.words.split() for block in self.examples):
                stack = running.enter_context(Stack(folder / ".system"))
                stack.feed(SAMPLE)
                options["env"] = stack.environment
                for block in self.blocks:
                    block.body = _ADDRESS.sub(
                        lambda match: f"127.0.0.1:{stack.port + int(match[1])}", block.body
                    )
            for block in self.blocks:
                if title := re.search(r'title="(.+?)"', block.words):
                    (folder / title[1]).parent.mkdir(exist_ok=True)
                    (folder / title[1]).write_text(block.body, "utf-8")
                elif block.language == "console":
                    self._run_commands(block, options)
                elif block.language == "python":
                    # Padded, so that a traceback gives the page's line numbers.
                    script += "\n" * (block.line - script.count("\n")) + block.body
            if script:
                run(sys.executable, "-c", script, **options)

    def _run_commands(self, block, options):
        _, *parts = _COMMAND.split(block.body)
        for command, shown in zip(parts[::2], parts[1::2], strict=True):
            result = run("bash", "-c", command, status=None, **options)
            output = result.stderr + result.stdout
            context = f"{self.path.name}:{block.line}: {command}\n{output}"
            assert bool(result.returncode) == ("fails" in block.words.split()), context
            assert not shown.strip() or matches(shown, output), context


def matches(shown, output):
    def unspaced(text):
        """Two numbers stay two."""
        return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(text.split()))

    # The last three dots of a run, so that "0...." stands for a fraction.
    parts = re.split(r"\.\.\.(?!\.)", shown)
    pattern = ".*?".join(re.escape(unspaced(part)) for part in parts)
    return bool(re.fullmatch(pattern, unspaced(output)))
