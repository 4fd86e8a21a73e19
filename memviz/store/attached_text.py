"""Telling an attached text from other files."""

import codecs

from memviz.disk import decode
from memviz.model.errors import Refusal

_WIDE_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE
_OPENING = 8000
"""As for git, a file with no zero among this many bytes is text."""


def text_in(data: bytes) -> str | None:
    if b"\0" in data[:_OPENING] and not data.startswith(_WIDE_MARKS):
        return None
    try:
        return decode(data)
    except Refusal:
        # One stray byte must not carry a whole log past the secret screen.
        return data.decode(errors="replace")
