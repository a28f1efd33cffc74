"""The component model: a semi-Markov conditional random field over candidate spans.

A span's score for a slot sums what its first token says for beginning that slot, its last for
ending it and each for lying inside it, the span's own features, and a transition from the slot
before. Tokens outside all spans score 0.
"""

import numpy as np

from ...pipeline.compiled import (
    Doubles,
    Floats,
    Ints,
    Numbers,
    helper_kernel,
    kernel,
    vector_kernel,
)
from .features import look_up, span_keys, token_keys

BEGIN, INSIDE, END = range(3)
AFTER_GAP, ADJACENT = range(2)
_NEGLIGIBLE, _CERTAIN = -16.0, 60.0


@vector_kernel
def span_scores(
    token_rows: Ints,
    span_rows: Ints,
    token_weights: Numbers,
    span_weights: Numbers,
    slots: int,
    unit: float,
) -> Floats:
    """[first token, length - 1, slot]. The weights count in `unit`s, so they may be integers."""
    count, longest = span_rows.shape[0], span_rows.shape[1]
    roles = np.zeros((count, 3 * slots), np.float32)
    for token in range(count):
        for row in token_rows[token]:
            if row >= 0:
                for column in range(3 * slots):
                    roles[token, column] += token_weights[row, column]
    scores = np.empty((count, longest, slots), np.float32)
    running = np.empty(slots, np.float32)
    for start in range(count):
        for slot in range(slots):
            running[slot] = roles[start, BEGIN * slots + slot]
        for extent in range(min(longest, count - start)):
            last = start + extent
            for slot in range(slots):
                running[slot] += roles[last, INSIDE * slots + slot]
                scores[start, extent, slot] = running[slot] + roles[last, END * slots + slot]
            for template in range(span_rows.shape[2]):
                row = span_rows[start, extent, template]
                if row >= 0:
                    for slot in range(slots):
                        scores[start, extent, slot] += span_weights[row, slot]
            for slot in range(slots):
                scores[start, extent, slot] *= unit
    return scores


@vector_kernel
def marginals(scores: Floats, transitions: Doubles, counts: Doubles) -> Doubles:
    """Each span's probability for each slot, by forward-backward.

    `transitions[gap or adjacent, slot before, slot]` are odds; the last slot before is "none".
    Their expected uses are added to `counts`, unless that is empty.
    """
    count, longest, slots = scores.shape
    # By boundary, scaled to sum to one: the latest slot ended earlier, or ends just here.
    forward = np.zeros((count + 1, 2, slots + 1))
    forward[0, ADJACENT, slots] = 1.0
    log_scale, shrink = np.zeros(count + 1), np.zeros(count)
    entering = np.zeros((count, slots))
    odds = np.zeros((count, longest, slots))
    for last in range(count):
        for kind in range(2):
            for before in range(slots + 1):
                mass = forward[last, kind, before]
                if mass > 1e-30:
                    forward[last + 1, AFTER_GAP, before] += mass
                    for slot in range(slots):
                        entering[last, slot] += mass * transitions[kind, before, slot]
        for start in range(max(last + 1 - longest, 0), last + 1):
            shift = log_scale[start] - log_scale[last]
            for slot in range(slots):
                score = scores[start, last - start, slot] + shift
                if score > _NEGLIGIBLE:
                    value = np.exp(min(score, _CERTAIN))
                    odds[start, last - start, slot] = value
                    forward[last + 1, ADJACENT, slot] += entering[start, slot] * value
        total = 0.0
        for kind in range(2):
            for before in range(slots + 1):
                total += forward[last + 1, kind, before]
        shrink[last], log_scale[last + 1] = 1 / total, log_scale[last] + np.log(total)
        for kind in range(2):
            for before in range(slots + 1):
                forward[last + 1, kind, before] *= shrink[last]

    backward = np.zeros((count + 1, 2, slots + 1))
    backward[count] = 1.0
    leaving = np.zeros(slots)
    for start in range(count - 1, -1, -1):
        leaving[:] = 0.0
        for extent in range(min(longest, count - start)):
            for slot in range(slots):
                rest = backward[start + extent + 1, ADJACENT, slot] * shrink[start + extent]
                rest *= odds[start, extent, slot]
                leaving[slot] += rest
                odds[start, extent, slot] = entering[start, slot] * rest
        for kind in range(2):
            for before in range(slots + 1):
                total = backward[start + 1, AFTER_GAP, before] * shrink[start]
                mass = forward[start, kind, before]
                if mass > 1e-30:
                    for slot in range(slots):
                        total += transitions[kind, before, slot] * leaving[slot]
                backward[start, kind, before] = total
                if len(counts) and mass > 1e-30:
                    for slot in range(slots):
                        flow = transitions[kind, before, slot] * leaving[slot]
                        counts[kind, before, slot] += mass * flow
    return odds


@helper_kernel
def feature_rows(
    views: Ints,
    match_at: Ints,
    matches: Ints,
    action: int,
    token_templates: Ints,
    token_table: Ints,
    span_templates: Ints,
    span_table: Ints,
) -> tuple[Ints, Ints]:
    token_rows = token_keys(token_templates, views, action)
    span_rows = span_keys(span_templates, views, match_at, matches, action)
    look_up(token_table, token_rows.reshape(-1))
    look_up(span_table, span_rows.reshape(-1))
    return token_rows, span_rows


@kernel
def likely_spans(
    first: Ints,
    views: Ints,
    match_at: Ints,
    matches: Ints,
    posteriors: Doubles,
    actions: Ints,
    action_shares: Doubles,
    token_templates: Ints,
    token_table: Ints,
    span_templates: Ints,
    span_table: Ints,
    token_weights: Numbers,
    span_weights: Numbers,
    transitions: Doubles,
    unit: float,
) -> list[tuple[int, int, int, int, float]]:
    """(hypothesis, first token, end token, slot, probability), summed over the likely actions."""
    found = [(0, 0, 0, 0, 0.0)]
    slots = transitions.shape[2]
    for hypothesis in range(len(posteriors)):
        base, end = first[hypothesis], first[hypothesis + 1]
        total = np.zeros((end - base, min(match_at.shape[1], end - base), slots))
        least = max(0.02, 0.002 / posteriors[hypothesis])
        for at in range(len(actions)):
            token_rows, span_rows = feature_rows(
                views[base:end],
                match_at[base:end],
                matches,
                actions[at],
                token_templates,
                token_table,
                span_templates,
                span_table,
            )
            scores = span_scores(token_rows, span_rows, token_weights, span_weights, slots, unit)
            share = marginals(scores, transitions, transitions[:0])
            for start in range(len(total)):
                for extent in range(min(total.shape[1], len(total) - start)):
                    for slot in range(slots):
                        total[start, extent, slot] += action_shares[at] * share[start, extent, slot]
                        chance, token = total[start, extent, slot], base + start
                        if at == len(actions) - 1 and chance > least:
                            found.append((hypothesis, token, token + extent + 1, slot, chance))
    return found[1:]
