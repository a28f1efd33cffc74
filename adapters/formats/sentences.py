"""Plain text: one utterance a line, whose id is the line's number."""

from collections.abc import Iterator

from ...pipeline.lattice import Lattice
from ...pipeline.utterance import Utterance
from .source import Head, Source


class SentenceReader:
    def recognises(self, head: Head) -> bool:
        return True

    def read(self, source: Source) -> Iterator[Utterance]:
        # A blank line is an utterance too, so that output lines up with input.
        for number, line in enumerate(source.lines(), 1):
            yield Utterance(str(number), Lattice.from_texts([line]))


READER = SentenceReader()
