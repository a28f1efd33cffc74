"""HTK's Standard Lattice Format, with words on links and natural logs."""

import re

import numpy as np

from ....pipeline.lattice import Lattice
from .options import WriteOptions

_SPECIAL = re.compile(r"""[\x00-\x20\x7f\\]|^["']""")


def slf(id: str, lattice: Lattice, options: WriteOptions) -> bytes:
    names = lattice.symbols.names
    words = {label: _escape(names[label]) for label in set(lattice.label.tolist())} | {0: "!NULL"}
    columns = (
        lattice.source,
        lattice.target,
        lattice.label,
        0 - lattice.acoustic,
        0 - lattice.graph,
    )
    links = zip(*(column.tolist() for column in columns), strict=True)
    rows = [
        "VERSION=1.0",
        f"UTTERANCE={_escape(id) or '_'}",
        f"lmscale=1.0 acscale={lattice.acoustic_scale:.9g}",
        f"start=0 end={lattice.states - 1}",
        f"N={lattice.states} L={lattice.arcs}",
        *_nodes(lattice, options.frame_shift),
        *(
            f"J={link} S={source} E={target} W={words[label]} a={acoustic:.9g} l={lm:.9g}"
            for link, (source, target, label, acoustic, lm) in enumerate(links)
        ),
    ]
    return "\n".join([*rows, ""]).encode()


def _nodes(lattice: Lattice, frame_shift: float) -> list[str]:
    times = lattice.arc_times(frame_shift)
    if times is None:
        return [f"I={node}" for node in range(lattice.states)]
    reached = np.zeros(lattice.states)
    reached[lattice.source] = times[:, 0]
    reached[lattice.target] = times[:, 1]
    return [f"I={node} t={time:.3f}" for node, time in enumerate(reached.tolist())]


def _escape(text: str) -> str:
    return _SPECIAL.sub(lambda found: f"\\{ord(found[0]):03o}", text)
