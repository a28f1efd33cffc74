"""Translation by bilingual vectors: python benchmarks/embeddings_bilingual.py FOLDER

FOLDER keeps the trained vectors, and shares those of en_wiki and ko_text with embeddings.py.
"""

import sys
from pathlib import Path

from embeddings import trained
from harness import DATA, MALGIL, print_table, run

from malgil.pipeline.files import read_lines
from malgil.plugins.embeddings import measures, word_tests
from malgil.plugins.embeddings.mapping import extend, seed_lexicon
from malgil.plugins.embeddings.store import load_bilingual, load_monolingual, save_vectors

HEADER = ["covered", "top-1 covered", "top-5 covered", "top-1 all", "top-5 all"]


def train(command, lines, output):
    """Run `malgil train` with its default options, unless that was done before."""
    if not output.exists():
        text = "\n".join(lines).encode()
        seconds = run([*MALGIL, "train", command, "-", "--output", output], stdin=text).cpu
        print(f"{output.name}: {seconds:.0f} CPU s", flush=True)
    return output


def row(name, vectors, dictionary, retrieval="informed"):
    one, five = measures.translation(vectors, dictionary, retrieval).values()
    shares = [one.on_covered, five.on_covered, one.on_all, five.on_all]
    return [name, retrieval, one.covered, *(f"{share:.3f}" for share in shares)]


def mapped_rows(name, shuffled, source, target, dictionary):
    seeds = seed_lexicon(shuffled)
    rows = [row(f"{name} ({len(seeds)} seeds)", shuffled, dictionary)]
    for mapping, plain in [("ridge", "cosine"), ("single", "cosine"), ("orthogonal", "csls")]:
        mapped = extend(shuffled, source, target, seeds, mapping)
        rows += [row(f"+ {mapping}", mapped, dictionary, each) for each in (plain, "informed")]
    return rows


def italian(folder, english):
    dictionary = word_tests.read_dictionary(DATA / "dict_it_en/muse_test.tsv")
    pairs = list(read_lines(DATA / "parallel_it_en/tatoeba.tsv.gz"))
    whole = load_bilingual(train("bilingual", pairs, folder / "it-en"))
    rows = [row("all pairs", whole, dictionary, each) for each in ("cosine", "csls", "informed")]
    tenth = load_bilingual(train("bilingual", pairs[::10], folder / "it-en-tenth"))
    sentences = [pair.split("\t")[0] for pair in pairs]
    own = load_monolingual(train("vectors", sentences, folder / "it"))
    rows += mapped_rows("a tenth of the pairs", tenth, own, english, dictionary)
    print_table(["Italian to English", "retrieval", *HEADER], rows)


def korean(folder, english):
    dictionary = word_tests.read_dictionary(DATA / "dict_ko_en/muse_test.tsv")
    paths = sorted((DATA / "parallel_ko_en").iterdir())
    pairs = [line for path in paths for line in read_lines(path)]
    shuffled = load_bilingual(train("bilingual", pairs, folder / "ko-en"))
    own = load_monolingual(trained(folder, "ko_text", "char") / "default")
    rows = mapped_rows("all pairs", shuffled, own, english, dictionary)
    print_table(["Korean to English", "retrieval", *HEADER], rows)
    save_vectors(extend(shuffled, own, english, seed_lexicon(shuffled)), folder / "ko-en-ridge")


def main(folder):
    english = load_monolingual(trained(folder, "en_wiki", "char") / "default")
    italian(folder, english)
    korean(folder, english)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
