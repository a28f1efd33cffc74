"""Vectors as the spotter's features: python benchmarks/embeddings_spotter.py FOLDER [TABLE...]

The tables are `few`, `many` and `across`. FOLDER is that of embeddings_bilingual.py.
"""

import sys
import tempfile
from pathlib import Path
from random import Random

import numpy as np
from ablation import HEADER, Bench
from embeddings import trained
from harness import ROAD, print_table
from msgspec.structs import replace
from spotting import ENGLISH

from malgil.pipeline.config import Config
from malgil.pipeline.lattice import Lattice
from malgil.pipeline.runner import Pipeline
from malgil.pipeline.scoring import Scores
from malgil.pipeline.utterance import Utterance
from malgil.plugins.spotter.corpus import read_examples
from malgil.plugins.spotter.gold import golds_of
from malgil.plugins.spotter.training.domain import Domain
from malgil.plugins.spotter.training.recipe import Recipe
from malgil.plugins.spotter.training.trainer import train_spotter
from malgil.plugins.spotter.views import TOKEN_VIEWS


def with_vectors(config, path):
    return config.with_part("vectors", {"use": "vectors", "path": str(path.resolve())})


def korean(folder, scratch, size, variants, draws):
    """The means over `draws` samples of `size` sentences of road_ko's corpus."""
    domain = Domain.find("road_ko")
    vectors = trained(folder, "ko_text", "char") / "default"
    configs = {"no vectors": domain.config, "vectors": with_vectors(domain.config, vectors)}
    figures = {name: [] for name in configs}
    for draw in range(draws):
        bench = Bench(
            Random(draw).sample(domain.examples, size), domain.places, scratch / str(draw)
        )
        for name, config in configs.items():
            _, *row = bench.row(name, config, replace(domain.recipe, variants=variants))
            figures[name].append([float(each) for each in row])
    rows = [[name, *np.mean(each, axis=0).round(3)] for name, each in figures.items()]
    print_table([f"{size} sentences", *HEADER], rows)


def few(folder, scratch):
    korean(folder, scratch, 200, variants=8, draws=3)


def many(folder, scratch):
    korean(folder, scratch, 5000, variants=2, draws=1)


def transfer(examples, gold, config, recipe, model):
    train_spotter(examples, config, recipe).save(model)
    golds = golds_of(read_examples(gold))
    pipeline = Pipeline(config.with_options("spot", {"model": model}))
    parsed = pipeline.stream(Utterance("", Lattice.from_texts([each.text])) for each in golds)
    scores = Scores(zip(golds, (each.result() for each in parsed), strict=True))
    tasks = [scores.surface, scores.action, scores.components]
    return [f"{task.counts().f:.3f}" for task in tasks]


def across(folder, scratch):
    """The pipeline is that of `train spotter --language und`: no normalizer, g2p or places."""
    stages = [{"use": "nbest"}, {"use": "tokenize", "unit": "word"}, {"use": "spot"}]
    bare = Config(Path(), "und", {}, stages)
    recipe = Recipe(variants=0)
    ways = {
        "no vectors": (bare, recipe),
        "shuffle": (with_vectors(bare, folder / "ko-en"), recipe),
        "shuffle + ridge": (with_vectors(bare, folder / "ko-en-ridge"), recipe),
        "shuffle + ridge, no other features": (
            with_vectors(bare, folder / "ko-en-ridge"),
            replace(recipe, without=(*TOKEN_VIEWS, "whole")),
        ),
    }
    for source, gold in [("road_ko", ENGLISH), ("road_en", ROAD / "dev/written.tsv")]:
        examples = Random(0).sample(Domain.find(source).examples, 5000)
        rows = [[name, *transfer(examples, gold, *way, scratch)] for name, way in ways.items()]
        print_table([f"{source} on the other language", "surface", "action", "components"], rows)


if __name__ == "__main__":
    for table in (few, many, across):
        if table.__name__ in sys.argv[2:] or not sys.argv[2:]:
            with tempfile.TemporaryDirectory() as temporary:
                table(Path(sys.argv[1]), Path(temporary))
