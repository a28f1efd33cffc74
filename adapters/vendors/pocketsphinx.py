"""The JSON of the `pocketsphinx` command: one hypothesis for each stretch of speech."""

import re
from collections.abc import Iterable

from ...pipeline.streaming import Event
from .messages import Message, Vendor
from .results import only, recording

# The (2) of was(2), and fillers: <sil>, [NOISE], ++BREATH++.
_NOT_SPOKEN = re.compile(r"\(\d+\)|<\w+>|</s>|\[\w+\]|\+\+\w+\+\+")


class Result(Message):
    t: str

    def events(self) -> Iterable[Event]:
        return recording([(only(_NOT_SPOKEN.sub("", self.t)), None)])


POCKETSPHINX = Vendor("pocketsphinx", [(lambda m: {"b", "d", "t"} <= m.keys(), Result)])
