"""Draws the README's chart from the tables in docs/benchmarks.md: python benchmarks/chart.py"""

from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"
# A label, then the rows of malgil's table and of the classic recipe's.
GROUPS = [
    ("text", "dev text", "dev text"),
    ("mild noise\n(WER 18%)", "`mild` lattices", "`mild` best paths"),
    ("harsh noise\n(WER 41%)", "`harsh` lattices", "`harsh` best paths"),
    ("text by people", "`human.tsv`", "`human.tsv`"),
]


def micro_f(header: str) -> dict[str, float]:
    page = (DOCS / "benchmarks.md").read_text("utf-8")
    table = page[page.index(f"| {header} | surface |") :].partition("\n\n")[0]
    rows = [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]
    return {row[0]: float(row[4]) for row in rows}


figure = Figure(figsize=(7.5, 3), layout="constrained")
axes = figure.subplots()
series = [
    ("malgil", micro_f("input"), 1, -0.19, "#0f7a55"),
    (
        "logistic regression + CRF, same corpus",
        micro_f("classic recipe, our corpus"),
        2,
        0.19,
        "#b4bab7",
    ),
]
for label, scores, column, shift, colour in series:
    heights = [scores[group[column]] for group in GROUPS]
    bars = axes.bar(
        [at + shift for at in range(len(GROUPS))], heights, 0.36, label=label, color=colour
    )
    axes.bar_label(bars, fmt="%.3f", padding=2)
axes.set_xticks(range(len(GROUPS)), [group[0] for group in GROUPS])
axes.set(ylim=(0, 1.08), ylabel="micro F")
axes.spines[["top", "right"]].set_visible(False)
figure.legend(loc="outside upper center", ncols=2, frameon=False)
figure.savefig(DOCS / "images/accuracy.png", dpi=160)
