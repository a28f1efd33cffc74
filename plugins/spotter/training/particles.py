"""Korean particles change with the sound before them: 잠실로, but 강남으로."""

import re

# After a consonant, and after a vowel.
_PAIRS = [
    ("으로", "로"),
    *((f"이{rest}", rest) for rest in ("랑", "야", "요", "나", "라", "지", "죠", "면", "네", "니")),
    ("이에요", "예요"),
    ("이었", "였"),
    ("을", "를"),
    ("은", "는"),
    ("과", "와"),
    ("이", "가"),
]
_FORMS = {form: pair for pair in _PAIRS for form in pair}
# 가 and 이 begin many words, so they count only as a whole word's end.
_PARTICLE = re.compile(
    "|".join(sorted(_FORMS.keys() - {"가", "이"}, key=len, reverse=True)) + r"|[가이](?!\w)"
)
_CODAS, _RIEUL = 28, 8


def agree(spoken_value: str, following: str) -> str:
    """`following` with its leading particle, if any, in the form that fits the value."""
    particle = _PARTICLE.match(following)
    if not particle or not "가" <= spoken_value[-1:] <= "힣":
        return following
    after_consonant, after_vowel = _FORMS[particle[0]]
    coda = (ord(spoken_value[-1]) - ord("가")) % _CODAS
    open_ = coda == 0 or (coda == _RIEUL and after_vowel == "로")
    return (after_vowel if open_ else after_consonant) + following[particle.end() :]
