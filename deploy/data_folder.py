"""The files that Cephalog keeps when nothing is configured. Only their owner can read them."""

import os
import sys
from pathlib import Path

from platformdirs import user_data_dir


def location() -> str:
    name = os.environ.get("CEPHALOG_DATA_DIR") or user_data_dir("cephalog")
    if name.startswith("$"):  # Taken as it is, it would start an empty clinic in a stray folder.
        sys.exit(f"CEPHALOG_DATA_DIR is {name}, which no shell has expanded. Give the full path.")
    return name


def make() -> Path:
    """Makes the data folder. With a database and a key from outside, none is needed."""
    folder = Path(location()).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        sys.exit(f"CEPHALOG_DATA_DIR: cannot use {folder} as a folder: {error.strerror}.")
    return folder
