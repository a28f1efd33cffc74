"""Korean's two sets of numerals, from digits to words and back."""

DIGITS = "영일이삼사오육칠팔구"
PLACES = ("", "십", "백", "천")
MYRIADS = ("", "만", "억", "조", "경")
NATIVE_ONES = ("", "한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉")
NATIVE_TENS = ("", "열", "스물", "서른", "마흔", "쉰", "예순", "일흔", "여든", "아흔")
LARGEST_NATIVE = 99


def one_by_one(digits: str, zero: str = "공") -> str:
    return "".join(DIGITS[int(digit)] if int(digit) else zero for digit in digits)


def sino(digits: str) -> str:
    """113000 gives 십일만 삼천. A number too large to have a name is read digit by digit."""
    if len(digits) > len(PLACES) * len(MYRIADS):
        return one_by_one(digits)
    number = int(digits)
    groups = []
    for myriad in MYRIADS:
        number, group = divmod(number, 10_000)
        if group:
            bare = group == 1 and myriad == "만" and not number
            groups.append(myriad if bare else _below_myriad(group) + myriad)
    return " ".join(reversed(groups)) or DIGITS[0]


def _below_myriad(number: int) -> str:
    words = ""
    for place in PLACES:
        number, digit = divmod(number, 10)
        if digit:
            words = (place if digit == 1 and place else DIGITS[digit] + place) + words
    return words


def native(number: int) -> str:
    """The form that stands before a counter, from 1 to LARGEST_NATIVE: 한, 스무, 스물두."""
    tens, ones = divmod(number, 10)
    return "스무" if number == 20 else NATIVE_TENS[tens] + NATIVE_ONES[ones]


# The well-formed numerals below 10,000, and "".
_TIMES = "[이삼사오육칠팔구]?"
SINO_PATTERN = f"(?:일천|{_TIMES}천)?(?:{_TIMES}백)?(?:{_TIMES}십)?[{DIGITS[1:]}]?"
NATIVE_VALUES = {native(number): number for number in range(1, LARGEST_NATIVE + 1)}


def sino_value(words: str) -> int:
    """The value of a numeral that SINO_PATTERN matches."""
    total = digit = 0
    for syllable in words:
        if syllable in DIGITS:
            digit = DIGITS.index(syllable)
        else:
            total += (digit or 1) * 10 ** PLACES.index(syllable)
            digit = 0
    return total + digit
