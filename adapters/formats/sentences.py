"""Plain text: one utterance a line, numbered from 1. Blank lines do not count."""

from collections.abc import Iterator

from ...pipeline.lattice import Lattice
from ...pipeline.utterance import Utterance
from .source import Head, Source


class SentenceReader:
    def recognises(self, head: Head) -> bool:
        return True

    def read(self, source: Source) -> Iterator[Utterance]:
        lines = source.lines(source.options.encoding)
        for number, line in enumerate(filter(str.strip, lines), 1):
            yield Utterance(str(number), Lattice.from_texts([line]))


READER = SentenceReader()
