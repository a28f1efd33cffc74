import sys

import pytest

from malgil.adapters.cli.main import app
from malgil.pipeline.errors import MissingExtra


@pytest.mark.parametrize(("config", "extra"), [("road_ko", "whisper"), ("road_en", "listen")])
def test_the_extra_to_install_is_the_decoders(monkeypatch, config, extra):
    monkeypatch.setitem(sys.modules, "soundfile", None)
    with pytest.raises(MissingExtra, match=rf"soundfile is not installed.*\.\[{extra}\]"):
        app(["listen", "drive.wav", "--config", config])
