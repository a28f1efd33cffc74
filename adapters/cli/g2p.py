"""`malgil g2p`."""

import logging
from collections.abc import Iterable
from json import dumps
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ...pipeline.errors import InputError
from ...pipeline.languages import Language
from .normalize import lines_of
from .options import Paths, Text

if TYPE_CHECKING:
    from ...plugins.g2p.api import Notation, Pronouncer

Flag = Annotated[bool, Parameter(negative=())]
log = logging.getLogger(__name__)


def g2p(
    *inputs: str,
    text: Text = None,
    hangul: Flag = False,
    ipa: Flag = False,
    json: Flag = False,
    kaldi: Flag = False,
    alternatives: Flag = False,
    lexicon: Paths = (),
    language: Language = "ko",
    encoding: str = "utf-8",
) -> None:
    """Write each line's pronunciation, as phoneme symbols unless an option says otherwise.

    Example: `malgil g2p --hangul --text "독립문 3번 출구"`

    Parameters
    ----------
    inputs
        Text files, gzipped or not. The default is standard input.
    text
        Text to read in place of files.
    hangul
        Write the pronunciation in Hangul.
    ipa
        Write the pronunciation in IPA.
    json
        Write a JSON list of each phoneme's symbol, start and end in the line.
    kaldi
        Write a Kaldi lexicon.txt for the first word of each line, so a words.txt will do.
    alternatives
        Add the other permitted pronunciations, after tabs.
    lexicon
        A file of your own exceptions: a word, a tab and its sound in Hangul. May be repeated.
    language
        Korean or English.
    encoding
        Encoding of the inputs and lexicons, such as cp949.
    """
    from ...plugins.g2p.api import Pronouncer

    if hangul + ipa + json + kaldi > 1:
        raise InputError("give at most one of --hangul, --ipa, --json and --kaldi")
    if json and alternatives:
        raise InputError("--json writes the standard pronunciation only: leave out --alternatives")
    pronouncer = Pronouncer(language, lexicon, encoding)
    lines = lines_of(inputs, text, encoding)
    if kaldi:
        _print_lexicon(pronouncer, lines)
        return
    notation: Notation = "hangul" if hangul else "ipa" if ipa else "symbols"
    for line in lines:
        if json:
            print(dumps([sound._asdict() for sound in pronouncer.sounds(line)]))
        elif alternatives:
            print(*pronouncer.alternatives(line, notation), sep="\t")
        else:
            print(pronouncer.say(line, notation))


def _print_lexicon(pronouncer: "Pronouncer", lines: Iterable[str]) -> None:
    words = dict.fromkeys(word for line in lines for word in line.split()[:1])
    unread = []
    for word in words:
        # Kaldi's own symbols, such as <eps>, #0, !SIL and [noise], are not said.
        rows = [] if word[0] in "<#![" else pronouncer.kaldi_rows(word)
        if rows:
            print(*rows, sep="\n")
        else:
            unread.append(word)
    if unread:
        log.warning(
            "left out %d words that have no pronunciation: %s", len(unread), " ".join(unread)
        )
