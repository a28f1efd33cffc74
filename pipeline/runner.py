"""Running utterances through the stages."""

from collections.abc import Iterable, Iterator, Sequence
from time import perf_counter
from typing import Any

from .assembly import Assembly
from .config import Config
from .errors import MalgilError
from .utterance import Utterance


class Pipeline:
    """The stages of a config, ready to run. Threads can share one."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self._assembly = Assembly(config)
        self.stages = self._assembly.stages()

    def part(self, name: str) -> Any:
        return self._assembly.part(name)

    def optional_part(self, name: str) -> Any:
        return self.part(name) if name in self.config.parts else None

    def run(self, batch: Sequence[Utterance]) -> Sequence[Utterance]:
        """Fill the utterances in place. Each is charged an equal share of a stage's time."""
        for name, stage in self.stages:
            sound = [utterance for utterance in batch if utterance.error is None]
            started = perf_counter()
            stage.process_batch(sound)
            elapsed = perf_counter() - started
            for utterance in sound:
                utterance.seconds[name] = elapsed / len(sound)
        return batch

    def stream(self, utterances: Iterable[Utterance], batch_size: int = 32) -> Iterator[Utterance]:
        """Run lazily and in order. If the source breaks, what it gave before still comes out."""
        batch: list[Utterance] = []
        source = iter(utterances)
        while True:
            try:
                batch.append(next(source))
            except StopIteration:
                break
            except MalgilError:
                yield from self.run(batch)
                raise
            if len(batch) >= batch_size:
                yield from self.run(batch)
                batch = []
        yield from self.run(batch)
