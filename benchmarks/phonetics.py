"""Accuracy and speed of the Korean normalizer and g2p, beside the peers that are installed.

python benchmarks/phonetics.py        (peers: pip install --pre ko-pron kornorm)

kornorm spends a minute or two rebuilding its dictionary when it is first used.
"""

import re
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

from harness import DATA, cpu_seconds, print_table

from malgil.pipeline.files import read_lines
from malgil.plugins.g2p.api import Pronouncer, g2p
from malgil.plugins.g2p.korean import KoreanG2p
from malgil.plugins.normalize.api import normalize
from malgil.plugins.normalize.korean import KoreanNormalizer

G2P_GOLD = ("standard_rules", "dictionary", "dictionary_hard", "road_g2p")
SENTENCES = 2000


class System(NamedTuple):
    """Written text to its pronunciation in Hangul, and to its spoken form."""

    pronounce: Callable[[str], str]
    normalize: Callable[[str], str] | None


def systems() -> dict[str, System]:
    found = {"malgil": System(lambda text: g2p(text, "hangul"), normalize)}
    if find_spec("ko_pron"):
        from ko_pron import romanise

        found["ko-pron"] = System(lambda text: romanise(text, "ph"), None)
    if find_spec("kornorm"):
        from kornorm import apply_phonology

        # Its normalizer downloads a dictionary, so only its g2p runs, which makes it no slower.
        found["kornorm, g2p alone"] = System(partial(apply_phonology, output_format="hangul"), None)
    return found


def accuracy(name: str, convert: Callable[[str], str] | None) -> str:
    """Exact matches in percent, ignoring spaces. A peer's crash is a miss."""
    if convert is None:
        return ""
    rows = [line.split("\t") for line in read_lines(DATA / "phonetics" / f"{name}.tsv")]
    right = 0
    for written, gold, _ in rows:
        try:
            said = re.split("[/|]", convert(written))[0]
        except (KeyError, IndexError, ValueError):
            continue
        right += said.replace(" ", "") in gold.replace(" ", "").split("|")
    return f"{100 * right / len(rows):.1f}"


def per_second(convert: Callable[[str], object], sentences: list[str]) -> float:
    """One pass, so that nothing is gained by remembering a sentence."""
    convert("준비")
    return len(sentences) / cpu_seconds(lambda: [convert(each) for each in sentences], repeat=1)


def print_growth(sentences: list[str]) -> None:
    pronouncer = Pronouncer()
    text = " 3번 ".join(sentences)
    rows = []
    for length in (10_000, 100_000, 1_000_000):
        line = (text * (length // len(text) + 1))[:length]
        seconds = cpu_seconds(lambda line=line: pronouncer.say(line, "hangul"), repeat=2)
        rows.append([f"{length:,}", f"{1e6 * seconds / length:.2f}"])
    print_table(["characters in one line", "µs a character"], rows)


def main() -> None:
    rows = (line.split("\t") for line in read_lines(DATA / "ko_3i4k" / "test.tsv"))
    texts = dict.fromkeys(row[-1] for row in rows if re.fullmatch("[가-힣 ]+", row[-1]))
    sentences = list(texts)[:: len(texts) // SENTENCES][:SENTENCES]
    found = systems()
    # Speed comes first, while malgil's tables are still empty.
    speeds = {name: per_second(system.pronounce, sentences) for name, system in found.items()}
    print_table(
        ["", *G2P_GOLD, "road_normalize", "sentences a second", "malgil is faster by"],
        [
            [
                name,
                *(accuracy(gold, system.pronounce) for gold in G2P_GOLD),
                accuracy("road_normalize", system.normalize),
                f"{speeds[name]:,.0f}",
                f"{speeds['malgil'] / speeds[name]:.1f}×",
            ]
            for name, system in found.items()
        ],
    )
    normalizer, phonemizer = KoreanNormalizer(), KoreanG2p(ignore_spaces=True)
    warm = per_second(lambda text: phonemizer.phonemize(normalizer.normalize(text).text), sentences)
    letters = sum(map(len, sentences)) / len(sentences)
    print(f"As the pipeline calls it: {1e6 / warm:.1f} µs a sentence of {letters:.0f} characters\n")
    print_growth(sentences)


if __name__ == "__main__":
    main()
