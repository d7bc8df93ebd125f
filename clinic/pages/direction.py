"""Keeps what someone typed from turning the text around it back to front."""

import re

# Embeddings, overrides and isolates. Arabic and Hebrew letters run right to left without them.
CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")


def without_overrides(text: str) -> str:
    return CONTROLS.sub("", text)
