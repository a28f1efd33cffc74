"""Morphemes into phrases, and each phrase's head, by rule. The tags are the Sejong set's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

NOUN, VERB, ADVERB, INTERJECTION = "NP", "VP", "ADVP", "INTJ"
_KINDS = {
    NOUN: ("N", "MM", "XPN", "XSN", "XR", "SL", "SH", "SN", "UN", "W_"),
    VERB: ("V", "XSV", "XSA"),
    ADVERB: ("MA", "XSM"),
    INTERJECTION: ("IC",),
}
_MARKERS = ("J", "E", "Z_")  # particles and endings
_VERBALISERS = ("XSV", "XSA")  # as the 하 of 안내하다
_BEFORE_NOUNS = ("ETM", "JKG", "JC")  # 가는 길, 회사의 주소, 집과 회사
_AUXILIARY, _FINAL_ENDING = "VX", "EF"


class Morpheme(NamedTuple):
    """A contraction makes morphemes overlap: 줘 is both 주 and 어."""

    form: str
    tag: str
    start: int
    end: int


@dataclass
class Phrase:
    """`core` is the content, and `tail` the particles, endings and auxiliaries after it."""

    kind: str
    core: list[Morpheme]
    tail: list[Morpheme] = field(default_factory=list)

    @property
    def lemma(self) -> str:
        """A verb's stem, or the last noun of a compound."""
        stem = self.core if self.kind == VERB else self.core[-1:]
        return "".join(morpheme.form for morpheme in stem)

    @property
    def marker(self) -> str:
        """The last particle or ending, which tells how the phrase bears on its head."""
        return self.tail[-1].form if self.tail else ""


def chunk(morphemes: Iterable[Morpheme]) -> list[Phrase]:
    phrases: list[Phrase] = []
    current: Phrase | None = None  # that the next morpheme may join
    for morpheme in morphemes:
        tag = morpheme.tag
        kind = next((kind for kind, tags in _KINDS.items() if tag.startswith(tags)), None)
        bare_noun = current is not None and current.kind == NOUN and not current.tail
        if current and (tag.startswith(_MARKERS) or (tag == _AUXILIARY and current.kind == VERB)):
            current.tail.append(morpheme)
        elif current and bare_noun and kind == NOUN:
            current.core.append(morpheme)
        elif kind is None:
            current = None
        else:
            core = [morpheme]
            if current and bare_noun and tag in _VERBALISERS:
                core.insert(0, current.core.pop())
            phrases.append(current := Phrase(kind, core))
    return [phrase for phrase in phrases if phrase.core]


def heads(phrases: Sequence[Phrase]) -> list[Phrase | None]:
    """Korean is head-final: a phrase depends on the next verb, or a modifier on the next noun.

    What trails the last verb, as in 가자 부산까지, depends on that verb. None is the root.
    """
    verbs = [phrase for phrase in phrases if phrase.kind == VERB]
    root = (verbs or phrases)[-1] if phrases else None
    following: dict[str, Phrase] = {}
    found: list[Phrase | None] = []
    for phrase in reversed(phrases):
        ending = phrase.tail[-1].tag if phrase.tail else ""
        if ending in _BEFORE_NOUNS and NOUN in following:
            found.append(following[NOUN])
        elif ending == _FINAL_ENDING or phrase is root:
            found.append(None)
        else:
            found.append(following.get(VERB, root))
        following[phrase.kind] = phrase
    return found[::-1]
