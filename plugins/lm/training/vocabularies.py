"""Choosing a vocabulary from the counts of the training text's words."""

from __future__ import annotations

import io
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from ....pipeline.errors import InputError
from ....pipeline.symbols import WORD_START, Symbols
from ..vocabulary import RESERVED, Vocabulary, best_split
from .options import TrainingOptions

_DEFAULT_PIECES = 8_000
_DEFAULT_WORDS = 200_000
# Pieces are learnt from this many of the commonest words, which bounds the time that it takes.
_WORDS_FOR_PIECES = 300_000
_SPLITTING_ROUNDS = 3


def build_vocabulary(
    counts: Counter[str], options: TrainingOptions, symbols: Symbols | None
) -> Vocabulary:
    if symbols is not None:
        units = [text for text in symbols.spellings if text]
        if symbols.pieces:
            return _decoder_pieces([text.replace(" ", WORD_START) for text in units], counts)
        return Vocabulary("word", _with_reserved(map(str.strip, units)))
    if options.sentencepiece:
        return _given_pieces(options.sentencepiece)
    if options.units == "piece":
        return _pieces(_train_pieces(counts, options.vocabulary_size or _DEFAULT_PIECES))
    size = options.vocabulary_size or _DEFAULT_WORDS
    if options.units == "char":
        return _characters(counts, size)
    common = (word for word, count in counts.most_common(size) if count >= options.min_count)
    return Vocabulary("word", _with_reserved(common))


def _with_reserved(tokens: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*RESERVED, *tokens]))


def _characters(counts: Counter[str], size: int) -> Vocabulary:
    characters: Counter[str] = Counter()
    for word, count in counts.items():
        for character in word:
            characters[character] += count
    # A recogniser may put a space anywhere, so each character has both forms.
    common = characters.most_common(max(1, size // 2))
    forms = (mark + character for character, _ in common for mark in (WORD_START, ""))
    return Vocabulary("char", _with_reserved(forms))


def _decoder_pieces(units: Sequence[str], counts: Counter[str]) -> Vocabulary:
    """A symbol table does not say how its owner splits words, so learn that by Viterbi EM."""
    tokens = _with_reserved(units)
    words = [(WORD_START + word, count) for word, count in counts.most_common(_WORDS_FOR_PIECES)]
    scores = dict.fromkeys(tokens, -1.0)  # so the first round takes the fewest pieces
    for _ in range(_SPLITTING_ROUNDS):
        used: Counter[str] = Counter()
        for word, count in words:
            for piece in best_split(word, scores):
                used[piece] += count
        total = used.total() + len(tokens)
        scores = {token: math.log((used[token] + 1) / total) for token in tokens}
    return Vocabulary("decoder", tokens, scores=list(scores.values()))


def _train_pieces(counts: Counter[str], size: int) -> bytes:
    import sentencepiece

    words = counts.most_common(_WORDS_FOR_PIECES)
    alphabet = len({character for word, _ in words for character in word})
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(f"{word}\t{count}" for word, count in words),
        input_format="tsv",
        model_writer=model,
        vocab_size=max(size, alphabet + len(RESERVED) + 1),
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        num_threads=1,
        minloglevel=2,
    )
    return model.getvalue()


def _given_pieces(path: Path) -> Vocabulary:
    try:
        return _pieces(path.read_bytes())
    except (OSError, RuntimeError) as error:
        raise InputError(f"{path}: cannot be read as a sentencepiece model") from error


def _pieces(model: bytes) -> Vocabulary:
    import sentencepiece

    processor = sentencepiece.SentencePieceProcessor()
    processor.load_from_serialized_proto(model)
    pieces = (
        processor.id_to_piece(number)
        for number in range(processor.get_piece_size())
        if not processor.is_control(number) and not processor.is_unknown(number)
    )
    return Vocabulary("piece", _with_reserved(pieces), sentencepiece=model)
