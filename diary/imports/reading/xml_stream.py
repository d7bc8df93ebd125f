"""Streams XML through expat, and refuses the shapes on which expat itself grows."""

from collections.abc import Iterable, Iterator
from xml.parsers import expat

from diary.imports.errors import TooLargeError

CHUNK = 2**18
MAX_DEPTH = 50
MAX_TAG_BYTES = 1_000_000
MAX_NAMES = 5000  # Expat keeps every name of an element or attribute that it has met.


class XmlStream:
    """A parser whose handlers the caller sets. They should call `too_deep` past `MAX_DEPTH`."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self.parser = expat.ParserCreate(intern=self._names)

    def parse(self, chunks: Iterable[bytes]) -> Iterator[int]:
        """Yields the bytes parsed so far, after each chunk. Raises ExpatError for bad XML."""
        parser, fed = self.parser, 0
        for chunk in chunks:
            parser.Parse(chunk)
            fed += len(chunk)
            if fed - parser.CurrentByteIndex > MAX_TAG_BYTES:
                raise TooLargeError(f"The XML has a tag of over {MAX_TAG_BYTES // 10**6} MB.")
            if len(self._names) > MAX_NAMES:
                raise TooLargeError(f"The XML has over {MAX_NAMES:,} different names.")
            yield fed
        parser.Parse(b"", True)
        yield fed


def too_deep() -> TooLargeError:
    return TooLargeError(f"The XML is nested over {MAX_DEPTH} deep.")
