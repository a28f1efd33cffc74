"""What each part of the spotter is worth: python benchmarks/ablation.py [--every N] [WORD...]

Each row is a spotter trained on every Nth sentence of road_ko's corpus, and scored on the
development set's text and `harsh` lattices. Needs the `syntax` extra.
"""

import argparse
import tempfile
import time
from pathlib import Path

from harness import ROAD, print_table
from msgspec.structs import replace

from malgil.adapters.formats import ReadOptions, read
from malgil.pipeline.lattice import Lattice
from malgil.pipeline.runner import Pipeline
from malgil.pipeline.scoring import Scores
from malgil.pipeline.utterance import Utterance
from malgil.plugins.spotter.corpus import read_examples
from malgil.plugins.spotter.gold import golds_of
from malgil.plugins.spotter.training.domain import Domain
from malgil.plugins.spotter.training.trainer import train_spotter

PHONEME_VIEWS = ("sound", "head", "vowel", "tail")
LAYERS = {"pos": "part of speech", "chunk": "chunks", "governor": "head phrases"}
HEADER = ["text: micro F", "components", "harsh: micro F", "components", "ms a lattice"]


def with_syntax(config, layers):
    return config.with_part("syntax", {"use": "kiwi", "layers": layers})


def papers_rows(config, recipe):
    """The paper's features one by one, without detectors, sound or the place lists."""
    config, recipe = (
        config.without("places"),
        replace(recipe, without=(*PHONEME_VIEWS, "detectors")),
    )
    yield "lexical only", config, recipe
    for count, name in enumerate(LAYERS.values(), 1):
        yield f"+ {name}", with_syntax(config, list(LAYERS)[:count]), recipe


def default_rows(config, recipe):
    yield "default", config, recipe
    yield "another seed", config, replace(recipe, seed=recipe.seed + 1)
    yield "with the three syntax layers", with_syntax(config, list(LAYERS)), recipe
    yield "without detectors", config, replace(recipe, without=("detectors",))
    yield "without phoneme features", config, replace(recipe, without=PHONEME_VIEWS)
    yield "without corruption", config, replace(recipe, corrupted=0.0)
    yield "without substitution", config, replace(recipe, substituted=0.0)
    yield "without place proposals", config.without("places"), recipe
    yield "best path only", config.with_options("nbest", {"size": 1}), recipe
    yield "without rescoring", config.without("rescore"), recipe


class Bench:
    def __init__(self, examples, places, folder):
        self.examples, self.places, self.folder = examples, places, folder
        self.models = {}
        written, spoken = (
            read_examples(ROAD / f"dev/{form}.tsv") for form in ("written", "spoken")
        )
        self.golds = golds_of(written, spoken)
        self.texts = [Lattice.from_texts([gold.text]) for gold in self.golds]
        heard = read([str(ROAD / "dev/harsh.lat.gz")], ReadOptions(words=ROAD / "words.txt"))
        self.harsh = [utterance.lattice for utterance in heard]

    def model(self, config, recipe):
        """Rows that differ only in how they search the lattice share a model."""
        key = repr((config.parts, config.options("places"), recipe))
        if key not in self.models:
            self.models[key] = self.folder / str(len(self.models))
            train_spotter(self.examples, config, recipe, self.places).save(self.models[key])
        return self.models[key]

    def score(self, pipeline, lattices):
        parsed = pipeline.stream(Utterance("", lattice) for lattice in lattices)
        scores = Scores(zip(self.golds, (each.result() for each in parsed), strict=True))
        return [f"{counts.f:.3f}" for counts in (scores.micro(), scores.components.counts())]

    def row(self, name, config, recipe):
        config = config.with_options("spot", {"model": self.model(config, recipe)})
        if config.options("places"):
            config = config.with_options("places", {"lists": [ROAD / "places.csv.gz"]})
        pipeline = Pipeline(config)
        text = self.score(pipeline, self.texts)
        started = time.process_time()
        harsh = self.score(pipeline, self.harsh)
        milliseconds = 1000 * (time.process_time() - started) / len(self.harsh)
        return [name, *text, *harsh, f"{milliseconds:.1f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the rows whose names hold one of these")
    parser.add_argument("--every", type=int, default=3)
    parser.add_argument("--variants", type=int, default=2)
    options = parser.parse_args()
    domain = Domain.find("road_ko")
    examples = domain.examples[:: options.every]
    recipe = replace(domain.recipe, variants=options.variants)
    print(f"{len(examples)} sentences, {options.variants} variants of each\n", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(examples, domain.places, Path(folder))
        for title, rows in {"the paper's features": papers_rows, "malgil": default_rows}.items():
            chosen = [
                row
                for row in rows(domain.config, recipe)
                if any(word in row[0] for word in options.words or [""])
            ]
            if chosen:
                print_table([title, *HEADER], [bench.row(*row) for row in chosen])


if __name__ == "__main__":
    main()
