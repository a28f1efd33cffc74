"""Spreading chunks over processes or a Ray cluster, and taking their results back in order."""

import logging
import multiprocessing
import os
import pickle
import signal
import socket
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from urllib.parse import urlsplit

from ...pipeline.errors import ConfigError, MalgilError, require
from .job import Chunk, MakeWork, Mapper, Result, Work, perform

_CHUNKS_A_WORKER = 3  # in flight; enough to hide uneven chunks
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_DEAD_WORKER = "a worker was killed or crashed; if memory ran out, give fewer --jobs"

Pending = Callable[[], Result]


@lru_cache(maxsize=1)
def _work_of(recipe: bytes) -> Work:
    """Models load once in each worker, on its first chunk, so that a failure is that chunk's."""
    make_work: MakeWork = pickle.loads(recipe)
    return make_work()


def _perform(recipe: bytes, chunk: Chunk) -> Result:
    return perform(_work_of(recipe), chunk)


def _in_order(
    submit: Callable[[Chunk], Pending], workers: int, chunks: Iterable[Chunk]
) -> Iterator[Result]:
    pending: deque[Pending] = deque()
    source = iter(chunks)
    while True:
        try:
            chunk = next(source, None)
        except MalgilError:  # the input broke; what it gave before still comes out
            yield from (wait() for wait in pending)
            raise
        if chunk is not None:
            pending.append(submit(chunk))
        while len(pending) > (workers * _CHUNKS_A_WORKER if chunk and chunk.utterances else 0):
            yield pending.popleft()()
        if chunk is None:
            return


def _start_worker() -> None:
    logging.basicConfig(format="malgil: %(message)s")
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A killed parent cannot stop its workers, which would wait for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@contextmanager
def _environment_defaults(defaults: dict[str, str]) -> Iterator[None]:
    added = {name: value for name, value in defaults.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]


@contextmanager
def process_pool(make_work: MakeWork, jobs: int) -> Iterator[Mapper]:
    recipe = pickle.dumps(make_work)
    # Forking is unsafe once BLAS or a reading thread has started.
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker)
    try:
        with _environment_defaults(_ONE_THREAD):
            yield partial(_in_order, lambda c: pool.submit(_perform, recipe, c).result, jobs)
    except BrokenProcessPool as error:
        raise MalgilError(_DEAD_WORKER) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _perform_on_node(folder: Path, recipe: bytes, chunk: bytes) -> Result | MalgilError:
    if folder.is_dir():  # relative paths mean what they meant to the user
        os.chdir(folder)
    try:
        return _perform(recipe, pickle.loads(chunk))
    except MalgilError as error:  # raised, it would come back wrapped in a traceback
        return error


def _knock(address: str) -> None:
    """Ray itself would try a wrong address for many minutes."""
    parts = urlsplit(address if "://" in address else f"//{address}")
    if not (parts.hostname and parts.port):
        raise ValueError("give `auto` or host:port")
    socket.create_connection((parts.hostname, parts.port), timeout=10).close()


@contextmanager
def ray_cluster(make_work: MakeWork, address: str, jobs: int | None) -> Iterator[Mapper]:
    """Ray runs a dead worker's chunk again elsewhere, up to three times."""
    if address == "local":  # Ray's word for starting a cluster
        raise ConfigError("--ray joins a running cluster; on one machine, use --jobs")
    ray = require("ray", "ray")
    try:
        if address != "auto":
            _knock(address)
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        raise ConfigError(f"--ray {address}: cannot join a cluster there ({cause})") from error
    task, folder, recipe = ray.remote(_perform_on_node), Path.cwd(), pickle.dumps(make_work)

    def wait(reference: object) -> Result:
        result: Result | MalgilError = ray.get(reference)
        if isinstance(result, MalgilError):
            raise result
        return result

    def submit(chunk: Chunk) -> Pending:
        # Left to Ray, the arrays would arrive read-only, and each kernel be compiled anew.
        return partial(wait, task.remote(folder, recipe, pickle.dumps(chunk)))

    try:
        cpus = max(int(ray.cluster_resources().get("CPU", 0)), 1)
        yield partial(_in_order, submit, jobs or cpus)
    except ray.exceptions.RayTaskError:
        raise
    except ray.exceptions.RayError as error:
        raise MalgilError(f"--ray {address}: {_DEAD_WORKER} ({type(error).__name__})") from error
    finally:
        ray.shutdown()
