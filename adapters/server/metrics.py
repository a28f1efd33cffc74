"""What the server counts, for Prometheus."""

import os

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
    multiprocess,
    values,
)

_BUCKETS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5)
_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"


def share_between_processes(folder: str) -> None:
    """Keep the metrics made from now on in files, so that any worker reports the sum of all."""
    os.environ[_FOLDER_VARIABLE] = folder
    # The library chose its storage once, on import.
    values.ValueClass = values.get_value_class()  # type: ignore[no-untyped-call]


def forget_process(pid: int) -> None:
    multiprocess.mark_process_dead(pid)  # type: ignore[no-untyped-call]


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        self.connections = Gauge(
            "malgil_connections", "Open connections", registry=registry, multiprocess_mode="livesum"
        )
        frames = Counter("malgil_frames", "Frames made", ["kind"], registry=registry)
        latency = Histogram(
            "malgil_latency_seconds",
            "From a message's arrival to its frame",
            ["kind"],
            registry=registry,
            buckets=_BUCKETS,
        )
        kinds = {False: "partial", True: "final"}
        self._frames = {final: frames.labels(kind) for final, kind in kinds.items()}
        self._latency = {final: latency.labels(kind) for final, kind in kinds.items()}
        self._stages = Counter(
            "malgil_stage_seconds", "Time in each stage", ["stage"], registry=registry
        )
        self._stage_seconds: dict[str, Counter] = {}  # `labels` is slow for a hot path
        self.skipped = Counter("malgil_skipped_partials", "Stale partials", registry=registry)
        self.errors = Counter("malgil_errors", "Errors sent", ["code"], registry=registry)
        self.refused = Counter(
            "malgil_refused_connections", "Connections refused or cut", ["why"], registry=registry
        )
        if _FOLDER_VARIABLE in os.environ:
            self._registry = CollectorRegistry()
            multiprocess.MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]
        else:
            ProcessCollector(registry=registry)

    def count_frame(self, final: bool, latency: float) -> None:
        self._frames[final].inc()
        self._latency[final].observe(latency)

    def count_stages(self, stages: dict[str, float]) -> None:
        for name, seconds in stages.items():
            if name not in self._stage_seconds:
                self._stage_seconds[name] = self._stages.labels(name)
            self._stage_seconds[name].inc(seconds)

    def render(self) -> bytes:
        return generate_latest(self._registry)
