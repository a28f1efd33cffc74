"""`malgil serve`."""

from typing import Annotated

from cyclopts import Parameter

from ..server.settings import Limits, Settings
from .options import PipelineOptions


def serve(
    *,
    settings: Annotated[
        Settings, Parameter(name="*", group="Server", negative_bool=())
    ] = Settings(),
    pipeline: PipelineOptions = PipelineOptions(),
    limits: Annotated[Limits, Parameter(name="*", group="Limits")] = Limits(),
) -> None:
    """Serve frames over a websocket, with a playground page and Rasa's and Wyoming's protocols.

    SIGTERM answers the finals that have been received, then stops. Example:

        malgil serve --port 8765 --places my_places.csv
    """
    from ..server.workers import run

    run(lambda: pipeline.load().pipeline, pipeline.read_options(), settings, limits)
