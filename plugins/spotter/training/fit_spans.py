"""Fits the component model by AdaGrad on its log-likelihood, with feature dropout."""

from typing import NamedTuple

import numpy as np

from ....pipeline.compiled import Doubles, Floats, Ints, Longs, kernel, vector_kernel
from ....pipeline.progress import progress
from ..features import build_table, frequent, span_keys, token_keys
from ..spans import ADJACENT, AFTER_GAP, BEGIN, END, INSIDE, feature_rows, marginals, span_scores
from ..views import Sheet
from .dropout import drop_out

_RATE = 0.08
_DROPOUT = 0.3
_DAMPING = np.float32(0.05)
_CHUNK = 2000
_NEGLIGIBLE = 2e-3


class Gold(NamedTuple):
    """Sentence `s` has the rows `first[s]:first[s + 1]` of (first token, length - 1, slot)."""

    first: Ints
    spans: Ints
    actions: Ints  # hashed


class SpanWeights(NamedTuple):
    token_keys: Ints
    token_weights: Floats
    span_keys: Ints
    span_weights: Floats
    transitions: Doubles


def fit_spans(
    sheet: Sheet,
    gold: Gold,
    token_templates: Ints,
    span_templates: Ints,
    slots: int,
    *,
    epochs: int,
    min_count: int,
    seed: int,
) -> SpanWeights:
    seen_tokens, seen_spans = _all_keys(*sheet, *gold, token_templates, span_templates)
    tokens, spans = frequent(seen_tokens, min_count), frequent(seen_spans, min_count)
    token_state = np.zeros((len(tokens), 3 * (2 * slots + 1)), np.float32)
    span_state = np.zeros((len(spans), 2 * slots + 1), np.float32)
    transition_state = np.zeros((2 * (slots + 1), 2 * slots + 1), np.float32)
    lookups = token_templates, build_table(tokens), span_templates, build_table(spans)
    random = np.random.default_rng(seed)
    order = np.concatenate([random.permutation(len(gold.actions)) for _ in range(epochs)])
    size = min(_CHUNK, len(gold.actions))
    for start in progress(range(0, len(order), size), "components"):
        rate = _RATE * min(1.0, 2 * (1 - start / len(order)))
        states = token_state, span_state, transition_state
        _learn(
            order[start : start + size],
            *sheet,
            *gold,
            *lookups,
            *states,
            rate,
            _DROPOUT,
            seed + start,
        )
    transitions = transition_state[:, :slots].astype(np.float64).reshape(2, slots + 1, slots)
    return SpanWeights(
        tokens, token_state[:, : 3 * slots], spans, span_state[:, :slots], transitions
    )


@kernel
def _all_keys(
    first: Ints,
    views: Ints,
    match_at: Ints,
    matches: Ints,
    gold_first: Ints,
    gold: Ints,
    actions: Ints,
    token_templates: Ints,
    span_templates: Ints,
) -> tuple[Ints, Ints]:
    """The features of all tokens, and of the spans that are right."""
    tokens = np.empty((len(views), len(token_templates)), np.int32)
    spans = [np.int32(0)]
    for sentence in range(len(actions)):
        base, end, action = first[sentence], first[sentence + 1], actions[sentence]
        tokens[base:end] = token_keys(token_templates, views[base:end], action)
        keys = span_keys(span_templates, views[base:end], match_at[base:end], matches, action)
        for start, extent, _ in gold[gold_first[sentence] : gold_first[sentence + 1]]:
            for key in keys[start, extent]:
                spans.append(key)
    return tokens.reshape(-1), np.array(spans)


@vector_kernel
def _step(state: Floats, gradient: Floats, roles: int, rate: np.float32) -> None:
    """Update one feature: its weights, their summed squared gradients, then one sum a role.

    Each role also has a weight that all slots share, kept added into theirs. Through it, what
    one slot's examples teach about where spans end holds for the rare slots too.
    """
    size = len(gradient)
    slots = size // roles
    for column in range(size):
        state[size + column] += gradient[column] * gradient[column]
        state[column] -= rate * gradient[column] / np.sqrt(state[size + column] + _DAMPING)
    for role in range(roles):
        total = np.float32(0.0)
        for column in range(role * slots, (role + 1) * slots):
            total += gradient[column]
        state[2 * size + role] += total * total
        shared = rate * total / np.sqrt(state[2 * size + role] + _DAMPING)
        for column in range(role * slots, (role + 1) * slots):
            state[column] -= shared


@vector_kernel
def _learn(
    order: Longs,
    first: Ints,
    views: Ints,
    match_at: Ints,
    matches: Ints,
    gold_first: Ints,
    gold: Ints,
    actions: Ints,
    token_templates: Ints,
    token_table: Ints,
    span_templates: Ints,
    span_table: Ints,
    token_state: Floats,
    span_state: Floats,
    transition_state: Floats,
    rate: float,
    dropout: float,
    seed: int,
) -> None:
    slots, step = span_state.shape[1] // 2, np.float32(rate)
    transitions = np.ones((2, slots + 1, slots))
    counts = np.zeros((2, slots + 1, slots))
    for position in range(len(order)):
        sentence = order[position]
        base, end = first[sentence], first[sentence + 1]
        # The transitions are dense, so they are updated for several sentences at once.
        if position % 8 == 0:
            flat = counts.reshape(2 * (slots + 1), slots).astype(np.float32)
            for row in range(len(flat)):
                _step(transition_state[row], flat[row], 1, step)
            counts[:] = 0.0
            transitions = np.exp(transition_state[:, :slots].astype(np.float64)).reshape(
                counts.shape
            )
        token_rows, span_rows = feature_rows(
            views[base:end],
            match_at[base:end],
            matches,
            actions[sentence],
            token_templates,
            token_table,
            span_templates,
            span_table,
        )
        drop_out(token_rows.reshape(-1), dropout, seed + position)
        scores = span_scores(token_rows, span_rows, token_state, span_state, slots, 1.0)
        error = marginals(scores, transitions, counts)
        before, reached = slots, 0
        for start, extent, slot in gold[gold_first[sentence] : gold_first[sentence + 1]]:
            error[start, extent, slot] -= 1.0
            counts[ADJACENT if start == reached else AFTER_GAP, before, slot] -= 1.0
            before, reached = slot, start + extent + 1
        _descend(error, token_rows, span_rows, token_state, span_state, step)


@vector_kernel
def _descend(
    error: Doubles,
    token_rows: Ints,
    span_rows: Ints,
    token_state: Floats,
    span_state: Floats,
    rate: np.float32,
) -> None:
    count, longest, slots = error.shape
    roles = np.zeros((count, 3 * slots), np.float32)
    touched = np.zeros(count, np.bool_)
    gradient = np.empty(slots, np.float32)
    for start in range(count):
        for extent in range(min(longest, count - start)):
            size = 0.0
            for slot in range(slots):
                gradient[slot] = error[start, extent, slot]
                size += abs(gradient[slot])
            if size < _NEGLIGIBLE:
                continue
            for row in span_rows[start, extent]:
                if row >= 0:
                    _step(span_state[row], gradient, 1, rate)
            for slot in range(slots):
                roles[start, BEGIN * slots + slot] += gradient[slot]
                roles[start + extent, END * slots + slot] += gradient[slot]
            for token in range(start, start + extent + 1):
                touched[token] = True
                for slot in range(slots):
                    roles[token, INSIDE * slots + slot] += gradient[slot]
    for token in range(count):
        for row in token_rows[token]:
            if row >= 0 and touched[token]:
                _step(token_state[row], roles[token], 3, rate)
