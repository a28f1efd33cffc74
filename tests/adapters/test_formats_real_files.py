"""Files that real programs wrote, against what those programs made of them."""

import gzip
import json
from collections import defaultdict

import numpy as np
import pytest

from malgil.adapters.formats import ReadOptions, read
from malgil.adapters.formats.writers import WriteOptions, encode
from malgil.pipeline.errors import InputError
from malgil.pipeline.search import best_path, best_text, k_best

LATTICES = "compact.ark compact.scp compact.txt compact.words.txt noncompact.ark noncompact.txt"


@pytest.fixture(scope="module")
def road(shared):
    return shared / "data/road_ko"


@pytest.fixture(scope="module")
def options(road):
    return ReadOptions(words=road / "words.txt")


def table(path):
    rows = [line.split() for line in path.read_text(encoding="utf-8").splitlines()]
    return {row[0]: row[1:] for row in rows}


def written(path, options, format, **settings):
    writing = WriteOptions(format, options.table, **settings)
    return b"".join(encode(utterance, writing) for utterance in read([path], options)).decode()


@pytest.mark.parametrize("name", [*LATTICES.split(), "nbest10.words.int", "nbest10.words.txt"])
def test_every_form_gives_kaldis_ten_best_with_costs(road, options, name):
    folder = road / "formats"
    words, graph, acoustic = (
        table(folder / f"nbest10.{part}") for part in ("words.txt", "lm_cost", "ac_cost")
    )
    lists = written(folder / name, options, "nbest", nbest=10, units=True).splitlines()
    found = {
        f"{record['id']}-{rank}": entry
        for record in map(json.loads, lists)
        for rank, entry in enumerate(record["nbest"], 1)
    }
    assert {key: entry["text"].split() for key, entry in found.items()} == words
    for key, entry in found.items():
        assert -entry["lm"] == pytest.approx(float(graph[key][0]), abs=2e-3)
        assert -entry["acoustic"] == pytest.approx(float(acoustic[key][0]), abs=2e-2)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *((name, "best_path.txt") for name in LATTICES.split()),
        ("best_path.int", "best_path.txt"),
        ("mbr.sausages", "mbr.txt"),
        ("conf.ctm", "mbr.txt"),
        ("text", "text"),
    ],
)
def test_every_form_gives_kaldis_best_path(road, options, name, expected):
    rows = table(road / "formats" / expected)
    join = (lambda units: "".join(units).replace("▁", " ").strip()) if name != "text" else " ".join
    found = {u.id: best_text(u.lattice) for u in read([road / "formats" / name], options)}
    assert found == {key: join(units) for key, units in rows.items()}


@pytest.mark.parametrize("name", ["compact.ark", "noncompact.ark"])
def test_consensus_gives_kaldis_words_confidences_and_times(road, options, name):
    ours = written(road / "formats" / name, options, "ctm", mbr=True, units=True)
    theirs = (road / "formats/conf.ctm").read_text(encoding="utf-8")
    ours, theirs = (np.array([row.split() for row in t.splitlines()]) for t in (ours, theirs))
    assert (ours[:, [0, 4]] == theirs[:, [0, 4]]).all()
    assert ours[:, 5].astype(float) == pytest.approx(theirs[:, 5].astype(float), abs=0.01)
    errors = np.abs(ours[:, 2:4].astype(float) - theirs[:, 2:4].astype(float))
    assert errors.mean() < 0.01


def test_sausages_take_their_times_from_the_table_beside_them(road, options):
    first = written(road / "formats/mbr.sausages", options, "ctm", units=True).splitlines()[0]
    assert first.startswith("dev-0001 1 0.00 0.32 ▁서 0.94")


def test_a_gzipped_archive_gives_the_lists_that_were_drawn_from_it(road, options):
    lists = defaultdict(list)
    for name in ("harsh.lat.gz", "harsh.nbest.jsonl.gz"):
        for utterance in read([road / "dev" / name], options):
            assert utterance.lattice.acoustic_scale == 0.1
            lists[utterance.id].append(k_best(utterance.lattice, 3))
    assert len(lists) == 600
    for ours, theirs in lists.values():
        assert ours.costs == pytest.approx(theirs.costs, abs=2e-3)


TOY = {"u1": "1", "empty": "", "한글": "2"}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *((f"generated/compact.{suffix}", TOY) for suffix in ("ark", "scp", "txt")),
        *((f"generated/lattice.{suffix}", TOY) for suffix in ("ark", "txt")),
        *((f"generated/sausage.{suffix}", {"u1": "1"}) for suffix in ("ark", "txt")),
        ("generated/nbest.words", {"u1": "1", "한글": "2"}),
        ("kaldi/word_index_lattice.txt", {"lat1": "2 3 2"}),
        ("ctm/lhotse_scores.ctm", {"recording-1": "transcript of the first segment"}),
        ("slf/theanolm_links.slf", {"utterance 123": "it didn't elaborate"}),
        ("slf/sphinx4_base1.0001.slf", {"test": "the green one right in the middle"}),
    ],
)
def test_samples_are_read_without_a_format(shared, name, expected):
    utterances = read([shared / "data/samples" / name], ReadOptions(keep_ids=True))
    assert {u.id: u.error or best_text(u.lattice) for u in utterances} == expected


@pytest.mark.parametrize("suffix", ["slf", "sphinx.lat"])
def test_pocketsphinx_words_start_at_their_node(shared, suffix):
    path = shared / f"data/samples/generated/pocketsphinx_goforward.{suffix}"
    lattice = next(read([path])).lattice
    arcs = [arc for arc in best_path(lattice) if lattice.symbols.spellings[lattice.label[arc]]]
    assert best_text(lattice) == "go forward ten meters"
    assert lattice.times[arcs, 0] == pytest.approx([0.46, 0.64, 1.17, 1.53], abs=0.05)


def test_htk_scores_are_weighed_by_its_header(shared):
    path = shared / "data/samples/slf/htk_nodes_georgian.lat.gz"
    best = {0: 0.0}
    for line in gzip.decompress(path.read_bytes()).decode().splitlines():
        if line.startswith("J="):
            link = {name: float(value) for name, value in (f.split("=") for f in line.split())}
            score = best[link["S"]] + link["a"] + 20 * link["l"]
            best[link["E"]] = max(best.get(link["E"], -np.inf), score)
    (utterance,) = read([path])
    assert k_best(utterance.lattice, 1).costs[0] == pytest.approx(-best[187] / 20)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("kaldi/theanolm_lattice.lat", "keys have no spaces"),
        ("generated/nbest.lm", "costs or times"),
        ("generated/sausage_times.txt", "costs or times"),
    ],
)
def test_what_holds_no_lattice_is_refused_by_name(shared, name, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        list(read([shared / "data/samples" / name], ReadOptions(keep_ids=True)))
