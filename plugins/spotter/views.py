"""Ways of seeing each token and each span, as hashes. Templates combine them into features."""

import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...pipeline.compiled import Bytes, Doubles, Flags, Ints, code_points, helper_kernel, kernel
from ...pipeline.protocols import Annotator
from ...pipeline.utterance import Utterance

TOKEN_VIEWS = (
    "text",  # in lower case
    "prefix",
    "suffix",
    "shape",  # capitals, digits and length
    "mark",  # the punctuation that follows
    "sound",  # the phonemes' classes
    "head",  # the same, up to the first vowel
    "vowel",  # the first vowel's class
    "tail",  # the last phoneme
    "masked",  # the text, but inside a well-matched name its class
    "inside",  # the class of that name, and where in it the token stands
    "opens",  # the best match that starts here
    "closes",  # the best match that ends here
    "early",  # present before the first well-matched name, where the request is mostly made
)
MATCH_VIEWS = ("class", "score", "rough_score", "exact", "ending")
(_TEXT, _PREFIX, _SUFFIX, _SHAPE, _MARK, _SOUND, _HEAD, _VOWEL, _TAIL) = range(9)
(_MASKED, _INSIDE, _OPENS, _CLOSES, _EARLY) = range(9, 14)
_CLASS, _SCORE, _ROUGH_SCORE, _EXACT, _ENDING = range(5)
# Small values are taken: 0 is an absent view, and 1 and 2 lie beyond a sentence's ends.
_NONE, _FIRST_CLASS = 3, 4
_WELL_MATCHED = 1.0
OTHER_CLASS = "place"


def hashed(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "surrogatepass")) >> 1 | 1


@kernel
def mix(so_far: int, value: int) -> int:
    """Hash one more value into 31 bits. Never 0, which means that a view is absent."""
    product = ((np.int64(so_far) << 31) ^ np.int64(value)) * 0x2545F4914F6CDD1D
    product = (product ^ (product >> 32)) * 0x2545F4914F6CDD1D
    return max(int(product >> 33 & 0x7FFFFFFF), 1)


class Sheet(NamedTuple):
    """Sentences ready for scoring. Sentence `s` has tokens `first[s]:first[s + 1]`."""

    first: Ints
    views: Ints  # [token, view]
    match_at: Ints  # [token, length - 1]: the row of `matches` for that span
    matches: Ints  # [row, match view]; row 0 stands for no match

    @classmethod
    def join(cls, sheets: Sequence["Sheet"]) -> "Sheet":
        rows = np.cumsum([0, *(len(sheet.matches) for sheet in sheets)], dtype=np.int32)
        lengths = np.concatenate([np.diff(sheet.first) for sheet in sheets])
        return cls(
            np.r_[0, np.cumsum(lengths)].astype(np.int32),
            np.concatenate([sheet.views for sheet in sheets]),
            np.concatenate([s.match_at + row for s, row in zip(sheets, rows, strict=False)]),
            np.concatenate([sheet.matches for sheet in sheets]),
        )


class Viewer:
    """Makes an utterance's sheet. `sounds` has each phoneme's (hash, class's hash, is a vowel)."""

    def __init__(
        self, sounds: Ints, classes: Sequence[str], longest: int, annotators: Sequence[Annotator]
    ) -> None:
        self.sounds = sounds
        self.classes: Mapping[str | None, int] = {name: at for at, name in enumerate(classes)}
        self.longest = longest
        self.annotators = annotators
        self.names = [*TOKEN_VIEWS, *(layer for each in annotators for layer in each.layers)]

    def class_of(self, kind: str | None) -> int:
        return self.classes.get(kind, self.classes[OTHER_CLASS])

    def sheet(self, utterance: Utterance) -> tuple[Sheet, Flags]:
        """The sheet, and for each proposal and hypothesis whether it is spelled exactly so."""
        tokens, proposals = utterance.tokens, utterance.proposals
        assert tokens is not None
        letters = code_points(tokens.letters)
        views = np.empty((len(tokens.start), len(self.names)), np.int32)
        _view_tokens(
            views,
            letters,
            tokens.points,
            tokens.letter_start,
            tokens.mark,
            tokens.phones,
            tokens.phone_start,
            self.sounds,
        )
        facts = [
            (each.score, self.class_of(each.place.kind), len(each.letters)) for each in proposals
        ]
        shape = len(proposals), len(tokens.first) - 1, 2
        match_at, matches, exact = _view_matches(
            views,
            letters,
            tokens.letter_start,
            np.array([each.spans for each in proposals], np.int32).reshape(shape),
            np.array(facts, np.float64).reshape(-1, 3),
            code_points("".join([each.letters for each in proposals])),
            self.longest,
        )
        _view_openings(views, tokens.first)
        if self.annotators:
            self._annotate(utterance, views[:, len(TOKEN_VIEWS) :])
        return Sheet(tokens.first, views, match_at, matches), exact

    def _annotate(self, utterance: Utterance, views: Ints) -> None:
        tokens = utterance.tokens
        assert tokens is not None
        views[:] = 0
        for hypothesis, first, end in zip(
            utterance.hypotheses, tokens.first, tokens.first[1:], strict=False
        ):
            column = 0
            for annotator in self.annotators:
                layers = views[first:end, column : column + len(annotator.layers)]
                for start, stop, values in annotator.annotate(hypothesis.spoken.text):
                    covered = (tokens.end[first:end] > start) & (tokens.start[first:end] < stop)
                    layers[covered] = [hashed(value) for value in values]
                column += len(annotator.layers)


@helper_kernel
def _hash_all(values: Ints) -> int:
    total = 1
    for value in values:
        total = mix(total, value)
    return total


@kernel
def _view_tokens(
    views: Ints,
    letters: Ints,
    points: Ints,
    letter_start: Ints,
    mark: Ints,
    phones: Bytes,
    phone_start: Ints,
    sounds: Ints,
) -> None:
    for token in range(len(views)):
        row, start, end = views[token], letter_start[token], letter_start[token + 1]
        row[_TEXT] = row[_MASKED] = _hash_all(letters[start:end])
        row[_PREFIX] = _hash_all(letters[start : min(start + 3, end)])
        row[_SUFFIX] = _hash_all(letters[max(end - 3, start) : end])
        case = int(points[start] != letters[start]) + 2 * (points[end - 1] != letters[end - 1])
        row[_SHAPE] = mix(case + 4 * (48 <= letters[start] <= 57), min(end - start, 4))
        row[_MARK] = mix(1, mark[token])
        row[_INSIDE] = row[_OPENS] = row[_CLOSES] = _NONE
        sound = head = vowel = tail = _NONE
        for phone in phones[phone_start[token] : phone_start[token + 1]]:
            sound, tail = mix(sound, sounds[phone, 1]), sounds[phone, 0]
            if sounds[phone, 2] and vowel == _NONE:
                head, vowel = sound, sounds[phone, 1]
        row[_SOUND], row[_HEAD], row[_VOWEL], row[_TAIL] = sound, head, vowel, tail


@kernel
def _view_matches(
    views: Ints,
    letters: Ints,
    letter_start: Ints,
    spans: Ints,
    facts: Doubles,
    names: Ints,
    longest: int,
) -> tuple[Ints, Ints, Flags]:
    """Proposals come best first, so the first to claim a span or a token keeps it."""
    count, hypotheses = spans.shape[0], spans.shape[1]
    match_at = np.zeros((len(views), longest), np.int32)
    matches = np.zeros((1 + 2 * count, 5), np.int32)
    exact = np.zeros((count, hypotheses), np.bool_)
    name_end = 0
    for proposal in range(count):
        score, kind = facts[proposal, 0], int(facts[proposal, 1]) + _FIRST_CLASS
        name = names[name_end : name_end + int(facts[proposal, 2])]
        name_end += len(name)
        for same in range(2):
            row = matches[1 + 2 * proposal + same]
            row[_CLASS], row[_EXACT], row[_ENDING] = kind, 1 + same, _hash_all(name[-1:])
            row[_SCORE] = min(max(int(score / 1.5 + 4), 1), 14)
            row[_ROUGH_SCORE] = min(max(int(score / 4 + 2), 1), 5)
        for hypothesis in range(hypotheses):
            start, end = spans[proposal, hypothesis, 0], spans[proposal, hypothesis, 1]
            if start >= end:
                continue
            heard = letters[letter_start[start] : letter_start[end]]
            exact[proposal, hypothesis] = _hash_all(heard) == _hash_all(name)
            at = 1 + 2 * proposal + exact[proposal, hypothesis]
            if end - start <= longest and not match_at[start, end - start - 1]:
                match_at[start, end - start - 1] = at
            summary = mix(kind, matches[at, _ROUGH_SCORE])
            if views[start, _OPENS] == _NONE:
                views[start, _OPENS] = summary
            if views[end - 1, _CLOSES] == _NONE:
                views[end - 1, _CLOSES] = summary
            if score + 2 * exact[proposal, hypothesis] > _WELL_MATCHED:
                _mask(views[start:end], kind)
    return match_at, matches, exact


@helper_kernel
def _mask(views: Ints, kind: int) -> None:
    for row in views:
        if row[_INSIDE] != _NONE:
            return
    for at in range(len(views)):
        views[at, _MASKED] = kind
        views[at, _INSIDE] = mix(kind, int(at == 0) + 2 * (at == len(views) - 1))


@kernel
def _view_openings(views: Ints, first: Ints) -> None:
    for hypothesis in range(len(first) - 1):
        early = True
        for token in range(first[hypothesis], first[hypothesis + 1]):
            early &= views[token, _INSIDE] == _NONE
            views[token, _EARLY] = early
