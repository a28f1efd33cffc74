"""Telling which slots of a partial frame are safe to act on."""

from .messages import Id, Result

_OPEN_UTTERANCES = 8  # whose last partial frame is remembered


class Settling:
    """A slot has settled when it is not doubtful, the speech has moved past it, and the partial
    frame before gave it the same values.
    """

    def __init__(self) -> None:
        self._earlier: dict[Id, set[tuple[str, str]]] = {}

    def mark(self, result: Result) -> None:
        earlier = self._earlier.pop(result.id, set())
        if result.final:
            return
        self._earlier[result.id] = {(each.slot, each.value) for each in result.components}
        if len(self._earlier) > _OPEN_UTTERANCES:
            del self._earlier[next(iter(self._earlier))]
        moving = {
            each.slot
            for each in result.components
            if (each.slot, each.value) not in earlier or each.end == len(result.text)
        }
        slots = dict.fromkeys(each.slot for each in result.components)
        result.settled = [slot for slot in slots if slot not in {*moving, *result.doubtful}]
