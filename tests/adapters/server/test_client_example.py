"""The manual's client needs a server, so it is fenced as `py`, which test_docs.py passes over."""

import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[3] / "docs/protocol.md"
SHOWN_URL = "ws://127.0.0.1:8765/"


def test_the_manuals_client_fills_the_asked_slot(serve, parser):
    (code,) = re.findall(r"^```py\n(.*?)^```", PAGE.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    assert SHOWN_URL in code
    code = code.replace(SHOWN_URL, serve(parser.pipeline).url)
    command = [sys.executable, "-X", "utf8", "-c", code]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[-1].startswith("via 잠실 ")
