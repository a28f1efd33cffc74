"""A lattice's likeliest arcs as a Graphviz picture, with the winning path marked."""

import html
import shutil
import subprocess
from dataclasses import replace

from ....pipeline.errors import InputError, MalgilError
from ....pipeline.lattice import Lattice
from ....pipeline.search import arc_posteriors, best_path, best_text, prune
from .options import WriteOptions

_WINNING, _OTHER = "#c0392b", "#607080"


def dot(id: str, lattice: Lattice, options: WriteOptions) -> bytes:
    """Each arc bears its unit and its posterior in the whole lattice."""
    shown = prune(replace(lattice, confidences=arc_posteriors(lattice)), max_arcs=options.max_arcs)
    assert shown.confidences is not None
    title = f"{id}: {best_text(lattice)} ({shown.arcs} of {lattice.arcs} arcs)"
    rows = [
        "digraph lattice {",
        f"  graph [rankdir=LR, labelloc=t, fontname=sans, label={_quote(title)}];",
        '  node [shape=circle, width=0.15, label=""];',
        f'  edge [fontname=sans, fontsize=11, color="{_OTHER}", fontcolor="{_OTHER}"];',
        f"  {shown.states - 1} [shape=doublecircle];",
    ]
    winning = set(best_path(shown).tolist())
    marked = f', color="{_WINNING}", fontcolor="{_WINNING}", penwidth=3, weight=10'
    for arc, (source, target) in enumerate(zip(shown.source, shown.target, strict=True)):
        name = shown.symbols.names[shown.label[arc]] if shown.label[arc] else "ε"
        label = _quote(f"{name} {shown.confidences[arc]:.2f}")
        rows.append(f"  {source} -> {target} [label={label}{marked if arc in winning else ''}];")
    return "\n".join([*rows, "}", ""]).encode()


def svg(id: str, lattice: Lattice, options: WriteOptions) -> bytes:
    program = shutil.which("dot")
    if not program:
        raise MalgilError("SVG needs Graphviz's `dot` on PATH; without it, write DOT")
    done = subprocess.run([program, "-Tsvg"], input=dot(id, lattice, options), capture_output=True)
    if done.returncode:
        raise InputError(
            f"Graphviz failed: {' '.join(done.stderr.decode(errors='replace').split())}"
        )
    return done.stdout


def _quote(text: str) -> str:
    """Graphviz reads both backslash escapes and HTML entities in a quoted string."""
    printable = "".join(c if c.isprintable() else " " for c in text)
    return '"' + html.escape(printable).replace("\\", "\\\\") + '"'
