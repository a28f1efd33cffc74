"""Words from running text, with Korean words cut into a stem and its ending (잠실 + 까지는).

The cut changes no letter, like the word segmentation of Chung et al. (2017). It needs no
dictionary: what counts as a stem is learnt from the corpus, as whatever takes case particles.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Mapping

from ...pipeline.languages import Language

# Hangul is kept apart from the digits and Latin letters that it clings to (3시간, CCTV가).
_WORD = re.compile(r"[가-힣]+|[^\W_가-힣ㄱ-ㅣ]+")

_PARTICLE = (
    "이|가|은|는|을|를|의|에|에서|에게|에게서|에다|한테|한테서|께|께서|으로|로|으로서|로서|으로써|로써"
    "|와|과|랑|이랑|도|만|까지|부터|보다|처럼|만큼|마다|조차|마저|밖에|뿐|대로|이나|나|이든|이란|란"
    "|엔|에선|으론|론|보단|요"
)
# The copula, 하다, 되다 and their like turn a noun into a predicate, which takes any tail.
_PREDICATE = (
    "(?:이[다고라며지네야었에예자던니면기긴죠구냐었였]|입니|였|인[데가지듯것거게줄]|일[까듯것거수줄지]"
    "|라[고는면서니도]|[하한할함합해했되된될됨됩돼됐]|시[키킨킬켜켰]|스[러런럽]|같[은다이아네]"
    "|적[인이으]|없[는다이고어음었네]|있[는다게고어음었네])[가-힣]{0,6}"
    "|다|네|네요|야|죠|지|예요|에요|임|인|일|라|적"
)
_ENDING = re.compile(f"들|들?(?:(?:{_PARTICLE}){{1,2}}|{_PREDICATE})")
_LONGEST_ENDING = 9

# A true stem is seen with several of these; a stem with a particle on it hardly ever is.
_CASES = {"을": 0, "를": 0, "이": 1, "가": 1, "은": 2, "는": 2, "의": 3, "에": 4, "한": 5, "하": 5}
_MIN_CASES = 2
_MIN_CASED_SHARE = 0.03


def split_words(text: str) -> list[str]:
    """The lower-cased words of `text`, without punctuation."""
    return _WORD.findall(unicodedata.normalize("NFC", text).lower())


def language_of(words: Mapping[str, int]) -> Language:
    """Korean if most of the counted words are in Hangul. All else is treated as English is."""
    hangul = sum(count for word, count in words.items() if "가" <= word[:1] <= "힣")
    return "ko" if 2 * hangul > sum(words.values()) else "en"


def learn_stems(counts: Mapping[str, int]) -> set[str]:
    """The stems of a corpus, from the counts of its words."""
    cases: defaultdict[str, set[int]] = defaultdict(set)
    cased: Counter[str] = Counter()
    for word, count in counts.items():
        if len(word) > 1 and word[-1] in _CASES:
            cases[word[:-1]].add(_CASES[word[-1]])
            cased[word[:-1]] += count
    stems = {
        stem
        for stem, seen in cases.items()
        if len(seen) >= _MIN_CASES and cased[stem] >= _MIN_CASED_SHARE * counts.get(stem, 0)
    }
    return stems - {stem + "들" for stem in stems if len(stem) > 1}


def cut_ending(word: str, stems: Container[str]) -> tuple[str, ...]:
    """The longest of `stems` that leaves a valid ending, and that ending; or the word alone."""
    if word not in stems:
        for cut in range(len(word) - 1, max(0, len(word) - _LONGEST_ENDING - 1), -1):
            if word[:cut] in stems and _ENDING.fullmatch(word, cut):
                return word[:cut], word[cut:]
    return (word,)
