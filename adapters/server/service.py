"""What all the protocols of one worker share: the pipeline, its threads, limits and counts."""

import asyncio
import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from time import monotonic

from ...pipeline.errors import InputError
from ...pipeline.lattice import Lattice
from ...pipeline.runner import Pipeline
from ..formats import ReadOptions
from . import jobs
from .jobs import Job, Preferences
from .lanes import Lane
from .messages import Error, Id, Refusal, Result
from .metrics import Metrics
from .settings import Limits, Settings

log = logging.getLogger(__name__)

HEAVY_BYTES = 16 * 1024  # larger messages get a thread of their own, and hold up no small one
_PATIENCE_SECONDS = 5.0  # how long urgent work may overtake the rest


class Service:
    def __init__(
        self, pipeline: Pipeline, options: ReadOptions, settings: Settings, limits: Limits
    ) -> None:
        self.pipeline = pipeline
        self.options = options
        self.settings = settings
        self.limits = limits
        self.metrics = Metrics()
        self.heavy_lane = Lane("malgil-heavy")
        self._light_lane = Lane("malgil-light")
        self._connections = 0

    def turns_away(self) -> str | None:
        """Why there is no room for another connection, if there is none."""
        limit = self.limits.max_connections
        if self._connections < limit:
            return None
        self.metrics.refused.labels("connections").inc()
        return f"the server is at its limit of {limit:,} connections"

    @contextmanager
    def connection(self) -> Iterator[None]:
        self._connections += 1
        self.metrics.connections.inc()
        try:
            yield
        finally:
            self._connections -= 1
            self.metrics.connections.dec()

    def submit(self, job: Job, *, urgent: bool) -> asyncio.Future[Result | Error]:
        is_heavy = job.size + job.preferences.context_bytes > HEAVY_BYTES
        lane = self.heavy_lane if is_heavy else self._light_lane
        due = monotonic() + (0 if urgent else _PATIENCE_SECONDS)
        return lane.submit(partial(self._parse, job), due)

    async def parse_text(self, text: str, preferences: Preferences) -> Result | Error:
        """For the protocols that ask one thing at a time."""
        build, now = partial(Lattice.from_texts, [text]), monotonic()
        job = Job("1", True, build, preferences, len(text.encode()), now)
        reply = await self.submit(job, urgent=False)
        self.count(reply, now)
        return reply

    def count(self, reply: Result | Error, received: float) -> None:
        if isinstance(reply, Error):
            self.metrics.errors.labels(reply.code).inc()
            return
        self.metrics.count_frame(reply.final, monotonic() - received)
        if self.settings.log_text and reply.final:
            log.info("%r: %r is %s", reply.id, reply.text, reply.action and reply.action.value)

    def _parse(self, job: Job) -> Result | Error:
        try:
            result, seconds = jobs.run(job, self.pipeline, self.limits.max_arcs)
        except Exception as error:
            return self.failure(error, job.id, job.final)
        self.metrics.count_stages(seconds)
        return result

    def failure(self, error: Exception, id: Id | None, final: bool) -> Error:
        if isinstance(error, Refusal):
            return error.reply(id, final)
        if isinstance(error, InputError):
            return Refusal("bad_input", str(error)).reply(id, final)
        # An exception's message may quote what was said; its stack is only our own code.
        name = type(error).__name__
        cause = repr(error) if self.settings.log_text else f"{name} (--log-text shows its message)"
        stack = "".join(traceback.format_tb(error.__traceback__)).rstrip()
        log.error("an utterance failed with %s\n%s", cause, stack)
        return Error(
            id, final, "internal_error", f"the server failed with {name}; its log has more"
        )
