"""How English letters and sounds go together: guessing unlisted words, and aligning listed ones."""

import re
from functools import cache

_V, _C = "[aeiouy]", "[bcdfghjklmnpqrstvz]"
# A single consonant and a silent e make the vowel before them long.
_LONG = f"(?={_C}(?:e[sd]?|ing|ely)$)"
# (letters, sounds), tried in order at each position. A lookaround gives the context.
RULES = (
    ("tch", "CH"), ("sch", "SH"), ("ch(?=[rl])", "K"), ("ch", "CH"), ("sh", "SH"), ("ph", "F"),
    ("th", "TH"), ("wh", "W"), ("^wr", "R"), ("^[kg]n", "N"), ("^ps", "S"), ("mb$", "M"),
    ("ck", "K"), ("qu", "K W"), ("dge?", "JH"), ("^gh", "G"), ("igh", "AY"), ("eigh", "EY"),
    ("[ao]ugh", "AO"), ("gh", ""), ("zh", "ZH"), ("(?:t|ss)ion", "SH AH N"), ("sion", "ZH AH N"),
    ("[ct]i(?=a[ln]|ous)", "SH"), ("ture", "CH ER"), ("ng(?![eiy])", "NG"), ("n(?=k)", "NG"),
    ("sc(?=[eiy])", "S"), ("cc(?=[eiy])", "K S"), ("c(?=[eiy])", "S"), ("c+", "K"),
    ("g(?=e(?!r)|y|i[aos])", "JH"), ("^x", "Z"), ("x", "K S"), ("tz", "T S"),
    (f"(?<={_C})le(?=s?$)", "AH L"), ("(?<=..[td])ed$", "IH D"),
    ("(?:(?<=..[pkfsx])|(?<=[cs]h))ed$", "T"), ("(?:(?<=[sczxg])|(?<=[cs]h))es$", "IH Z"),
    ("(?<=...)e(?=[sd]?$)", ""), ("ous$", "AH S"), ("(?<=[ptkf]e)s$", "S"),
    ("(?<=[bdglmnrvweoya])s$", "Z"), ("e[ea]r", "IH R"), ("air|are$", "EH R"),
    ("ore$|o[au]r", "AO R"), ("ire$", "AY ER"), ("(?<=...)[ao]r(?=[sd]?$)", "ER"),
    (f"[eiuy]r(?!{_V}|r)|(?<=..)er", "ER"), ("(?<=w)ar|or+", "AO R"), (f"ar(?!{_V}|r)", "AA R"),
    ("eau", "OW"), ("e[ea]|ie|ey$", "IY"), ("a[iy]|ey", "EY"), ("ei", "AY"), ("oo", "UW"),
    ("o[ae]|ow", "OW"), ("ou", "AW"), ("o[iy]", "OY"), ("a[uw]|a(?=ll$)", "AO"),
    ("e[uw]|ue|ui", "UW"), ("ae", "EH"), ("aa", "AA"), (f"a{_LONG}|a(?=tion)", "EY"),
    (f"[iy]{_LONG}", "AY"), (f"o{_LONG}|o(?=$|l[dt]|{_C}{_V})", "OW"),
    (f"u(?=$|{_V}|{_C}{_V})", "UW"), (f"^y|y(?={_V})", "Y"),
    ("[iy]$|i(?=[aou])|e(?=[ou]|$)", "IY"),
    ("(?<=...)(?:[aeo](?=(?:[nlm]|n[td]|ss)s?$))|a$", "AH"), (f"(?<=..)a(?={_C}[aio]$)", "AA"),
    (f"(?<=..)a(?={_C}{_V})", "AH"), ("a", "AE"), ("e", "EH"), ("[iy]", "IH"), ("o", "AA"),
    ("u", "AH"), (f"h(?!{_V})", ""), ("h", "HH"), ("j", "JH"), ("q", "K"),
    *((f"{letter}{{1,2}}", letter.upper()) for letter in "bdfgklmnprstvwz"),
)  # fmt: skip

# The letters that write each consonant, where that is not just its own letter.
CONSONANT_LETTERS = {
    "CH": "ct", "DH": "t", "F": "fpg", "G": "gx", "HH": "hjw", "JH": "jgd", "K": "kcqx", "NG": "n",
    "S": "scxz", "SH": "sctx", "T": "td", "TH": "t", "V": "vf", "W": "wuo", "Y": "yiuej",
    "Z": "zsx", "ZH": "szgj",
}  # fmt: skip
MAX_SILENT_LETTERS = 3


@cache
def _pattern() -> re.Pattern[str]:
    return re.compile("|".join(f"({letters})" for letters, _ in RULES))


def guess(word: str) -> list[str]:
    """ARPAbet for a lower-case word, by letter-to-sound rules."""
    groups = (found.lastindex or 0 for found in _pattern().finditer(word))
    return [sound for group in groups for sound in RULES[group - 1][1].split()]


def align(word: str, sounds: list[str]) -> list[int]:
    """For each sound, the next letter that could write it, or else the letter of the one before."""
    offsets: list[int] = []
    for sound in sounds:
        letters = "aeiouy" if sound[0] in "AEIOU" else CONSONANT_LETTERS.get(sound, sound.lower())
        last = offsets[-1] if offsets else -1
        nearby = range(last + 1, min(last + 2 + MAX_SILENT_LETTERS, len(word)))
        offsets.append(next((at for at in nearby if word[at] in letters), max(last, 0)))
    return offsets
