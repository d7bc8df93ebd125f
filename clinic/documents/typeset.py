"""Run as a script: a document's JSON in, its PDF out."""

import sys
from pathlib import Path

import typst

if __name__ == "__main__":
    # The content goes in as data, so nothing that anyone typed is read as markup.
    inputs = {"document": sys.stdin.read()}
    sys.stdout.buffer.write(
        typst.compile(Path(__file__).with_name("document.typ"), sys_inputs=inputs)
    )
