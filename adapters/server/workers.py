"""The server as processes: signals, and workers that share warm models by forking."""

import asyncio
import gc
import logging
import multiprocessing
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from types import FrameType

from threadpoolctl import threadpool_limits

from ...pipeline.errors import InputError
from ...pipeline.runner import Pipeline
from ..formats import ReadOptions
from . import metrics
from .access import Access
from .server import BACKLOG, Server, Sockets, run_loop
from .service import Service
from .settings import Limits, Settings
from .warmup import warm_up

log = logging.getLogger(__name__)

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
_RESTART_SECONDS = 1.0
_SWITCH_SECONDS = 0.001  # how long a parsing thread may keep the event loop from the GIL


def run(
    load: Callable[[], Pipeline], options: ReadOptions, settings: Settings, limits: Limits
) -> None:
    """Serve until SIGTERM or SIGINT. Mistakes in the settings show before the models load."""
    if settings.workers > 1 and "fork" not in multiprocessing.get_all_start_methods():
        raise InputError("--workers needs a system that can fork; run several servers instead")
    access = Access(settings)
    sockets = Sockets.bind(settings, access)
    pipeline = load()
    warm_up(pipeline, options)
    threadpool_limits(1)  # BLAS threads only wait for each other on matrices this small
    _allow_more_files(limits.max_connections)
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.collect()
    gc.freeze()  # collections skip the models, which keeps them short and forked pages shared
    for listener in filter(None, sockets):
        listener.listen(BACKLOG)

    def work(on_ready: Callable[[], None] = lambda: None) -> None:
        server = Server(Service(pipeline, options, settings, limits), access)
        run_loop(_serve_until_stopped(server, sockets, on_ready))

    def announce() -> None:
        _announce(sockets, secure=access.tls is not None)

    if settings.workers == 1:
        work(announce)
        return
    with tempfile.TemporaryDirectory(prefix="malgil-metrics-") as folder:
        metrics.share_between_processes(folder)
        _Supervisor(work, sockets).run(settings.workers, announce)


def _announce(sockets: Sockets, *, secure: bool) -> None:
    def address(listener: socket.socket) -> str:
        host, port = listener.getsockname()[:2]
        return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"

    if sockets.wyoming:
        log.info("Wyoming is at tcp://%s", address(sockets.wyoming))
    rest = f"{'s' if secure else ''}://{address(sockets.main)}/"
    log.info("ready at ws%s with a playground at http%s", rest, rest)


def _allow_more_files(connections: int) -> None:
    """The usual soft limit of 1,024 open files is below our limit on connections."""
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = connections + BACKLOG
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if 0 <= soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    if allowed < connections:
        log.warning("`ulimit -n` allows %d connections, not %d", allowed, connections)


async def _serve_until_stopped(
    server: Server, sockets: Sockets, on_ready: Callable[[], None]
) -> None:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in _STOP_SIGNALS:
        with suppress(NotImplementedError):  # on Windows, Ctrl-C cancels this task instead
            loop.add_signal_handler(number, stop.set)
    if parent := multiprocessing.parent_process():
        loop.add_reader(parent.sentinel, stop.set)  # never outlive a supervisor that was killed
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
    async with server.serving(sockets):
        on_ready()
        await stop.wait()
        if parent:
            loop.remove_reader(parent.sentinel)


class _Supervisor:
    """Keeps a number of workers running, and passes a signal to stop on to them."""

    def __init__(self, work: Callable[[], None], sockets: Sockets) -> None:
        self._work = work
        self._sockets = sockets
        self._workers: dict[int, BaseProcess] = {}
        self._is_stopping = False

    def run(self, count: int, on_ready: Callable[[], None]) -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, self._stop)
        for _ in range(count):
            self._start()
        on_ready()
        while self._workers:
            ended = wait(list(self._workers))
            for sentinel in [each for each in self._workers if each in ended]:
                self._bury(self._workers.pop(sentinel))

    def _start(self) -> None:
        # A signal waits until we know of the worker, and the worker has its own handlers.
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        if not self._is_stopping:
            worker = multiprocessing.get_context("fork").Process(target=self._work)
            worker.start()
            self._workers[worker.sentinel] = worker
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)

    def _bury(self, worker: BaseProcess) -> None:
        worker.join()
        metrics.forget_process(worker.pid or 0)
        if not self._is_stopping:
            log.error("worker %s ended with status %s; replacing it", worker.pid, worker.exitcode)
            time.sleep(_RESTART_SECONDS)
            self._start()

    def _stop(self, _number: int, _frame: FrameType | None) -> None:
        self._is_stopping = True
        for listener in filter(None, self._sockets):
            listener.close()
        for worker in self._workers.values():
            worker.terminate()
