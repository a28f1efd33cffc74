"""Beam search of the trie against the columns, from every token's start at once.

A partial match is ranked by its log odds so far plus the prior of all names that it could
still become. Priors sum to at most one, so the work does not grow with the list.
"""

import numpy as np

from ...pipeline.compiled import Bytes, Doubles, Floats, Ints, helper_kernel, kernel

SCORE, ENTRY, START, END, LOSS = range(5)  # the columns of the result
_BINS = 64
_NODE, _START = 0, 1
_SCORE, _EDGE = 0, 1  # the edge is what to add to the score if the name ends here
_ROWS_PER_SOUND = 3
_CLEARLY_HEARD = 1.0  # a name this close to the ceiling is proposed however unlikely it is
_KM_PER_DEGREE = 111.2


@kernel
def search(
    first_child: Ints,
    phone: Bytes,
    lookahead: Floats,
    entries: Ints,
    log_prior: Floats,
    coordinates: Floats,
    gain: Floats,
    edge_gain: Floats,
    skip: Floats,
    drop: Floats,
    begin: Doubles,
    finish: Doubles,
    lat: float,
    lon: float,
    beam: float,
    max_active: int,
    min_score: float,
) -> Doubles:
    """Rows of (score, entry, first column, end column, loss) for names that reach `min_score`.

    The loss is how much better the phonemes that fit those columns best would have scored.
    """
    capacity = 6 * max_active
    places = np.empty((2, capacity, 2), np.int32)
    scores = np.empty((2, capacity, 2), np.float32)
    mask = (1 << int(np.log2(capacity) + 2)) - 1
    slots = np.zeros(mask + 1, np.int32)  # by a node's hash: where it may already be listed
    found = [(0.0, 0, 0, 0, 0.0)]  # log odds without the prior, node, start, end, loss
    ceiling = np.zeros(len(gain) + 1)  # the best that any phonemes could score up to a column
    for column in range(len(gain)):
        ceiling[column + 1] = ceiling[column] + _highest(gain[column], skip[column])
    active, floor = 0, -beam
    likeliest_drop = _highest(drop, drop[0])
    for column in range(len(gain) + 1):
        now, now_scores = places[column % 2], scores[column % 2]
        if begin[column] > floor and active < capacity:
            now[active, _NODE], now[active, _START] = 0, column
            now_scores[active, _SCORE], now_scores[active, _EDGE] = begin[column], 0.0
            active += 1
        floor = _floor(now, now_scores, active, lookahead, beam, max_active)
        ahead, ahead_scores = places[1 - column % 2], scores[1 - column % 2]
        # The next column's floor is seldom far below this one's.
        ahead_floor = max(-beam, floor - 0.5)
        at = listed = 0
        while at < active:
            node, start, score = now[at, _NODE], now[at, _START], now_scores[at, _SCORE]
            whole = score + now_scores[at, _EDGE] + finish[column]
            at += 1
            hope = score + lookahead[node]
            if hope < floor:
                continue
            ends_here = entries[node, 0] < entries[node, 1] and start < column
            loss = ceiling[column] - ceiling[start] - whole
            if ends_here and (loss < _CLEARLY_HEARD or whole + lookahead[node] > min_score):
                found.append((float(whole), int(node), int(start), column, loss))
            if hope + likeliest_drop > floor:
                for child in range(first_child[node], first_child[node + 1]):
                    dropped = score + drop[phone[child]]
                    if dropped + lookahead[child] > floor and active < capacity:
                        now[active, _NODE], now[active, _START] = child, start
                        now_scores[active, _SCORE], now_scores[active, _EDGE] = dropped, 0.0
                        active += 1
            if column == len(gain):
                continue
            gains = gain[column] if node else edge_gain[column]
            # The loop's extra first turn stays in the node and skips the column.
            for child in range(first_child[node] - (node > 0), first_child[node + 1]):
                if child < first_child[node]:
                    to, reached, edge = node, score + skip[column], now_scores[at - 1, _EDGE]
                else:
                    to, reached = child, score + gains[phone[child]]
                    edge = edge_gain[column, phone[child]] - gains[phone[child]]
                if reached + lookahead[to] < ahead_floor:
                    continue
                slot = (to * 0x9E3779B1 >> 12) & mask
                where = slots[slot]
                if where >= listed or ahead[where, _NODE] != to:
                    if listed == capacity:
                        continue
                    where = slots[slot] = listed
                    listed += 1
                elif ahead_scores[where, _SCORE] >= reached:
                    continue
                ahead[where, _NODE], ahead[where, _START] = to, start
                ahead_scores[where, _SCORE], ahead_scores[where, _EDGE] = reached, edge
        active = listed
    return _rank_entries(found[1:], entries, log_prior, coordinates, lat, lon, min_score)


@helper_kernel
def _highest(values: Floats, highest: float) -> float:
    for value in values:
        highest = max(highest, value)
    return highest


@helper_kernel
def _floor(
    places: Ints, scores: Floats, active: int, lookahead: Floats, beam: float, max_active: int
) -> float:
    """The rank below which matches are dropped so that about `max_active` stay."""
    if active <= max_active:
        return -beam
    counts = np.zeros(_BINS, np.int32)
    for at in range(active):
        hope = scores[at, _SCORE] + lookahead[places[at, _NODE]]
        counts[min(max(int((hope + beam) / beam * _BINS), 0), _BINS - 1)] += 1
    level = 0
    while active > max_active and level < _BINS - 2:
        active -= counts[level]
        level += 1
    return beam * (level / _BINS - 1)


@helper_kernel
def _rank_entries(
    found: list[tuple[float, int, int, int, float]],
    entries: Ints,
    log_prior: Floats,
    coordinates: Floats,
    lat: float,
    lon: float,
    min_score: float,
) -> Doubles:
    """Add priors and nearness, and keep the likeliest of the entries that sound the same."""
    rows = np.empty((len(found) * _ROWS_PER_SOUND, 5))
    count = 0
    for odds, node, start, end, loss in found:
        first = count
        least = -np.inf if loss < _CLEARLY_HEARD else min_score
        for entry in range(entries[node, 0], entries[node, 1]):
            score = odds + log_prior[entry] + _nearness(coordinates[entry], lat, lon)
            row = count
            if count - first == _ROWS_PER_SOUND:
                row = first
                for other in range(first, count):
                    row = other if rows[other, SCORE] < rows[row, SCORE] else row
            if score > (least if row == count else rows[row, SCORE]):
                rows[row, SCORE], rows[row, ENTRY], rows[row, LOSS] = score, entry, loss
                rows[row, START], rows[row, END] = start, end
                count += row == count
    return rows[:count]


@helper_kernel
def _nearness(coordinates: Floats, lat: float, lon: float) -> float:
    """Log odds for a place at this distance: +3 next door, 0 at 35 km, towards -1.2 far off."""
    east = ((coordinates[1] - lon + 180) % 360 - 180) * np.cos(np.radians(lat))
    km = _KM_PER_DEGREE * np.hypot(coordinates[0] - lat, east)
    return 0.0 if np.isnan(km) else float(np.log(0.3 + 20 / (1 + (km / 6.7) ** 2)))
