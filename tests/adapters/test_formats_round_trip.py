"""Random lattices through every writer and back, and through real Kaldi."""

import pickle
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from malgil.adapters.formats import ReadOptions, read
from malgil.adapters.formats.inline import parse_lattice
from malgil.adapters.formats.writers import WriteOptions, encode
from malgil.pipeline.consensus import consensus
from malgil.pipeline.lattice import Alignments, Lattice
from malgil.pipeline.search import best_text, k_best
from malgil.pipeline.utterance import Utterance

WORDS = ["<eps>", "가", "7", "it's", "'em", '"q"', "a\\b", "x=y", "1,5", "<b>&"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("round_trip")
    rows = "".join(f"{word} {id}\n" for id, word in enumerate(WORDS))
    (folder / "words.txt").write_text(rows, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def options(folder):
    return ReadOptions(words=folder / "words.txt")


@st.composite
def arc_lists(draw):
    last = draw(st.integers(1, 5))
    pairs = st.lists(st.integers(0, last), min_size=2, max_size=2, unique=True).map(sorted)
    cost = st.integers(-4000, 4000).map(lambda n: n / 64)
    word, ids = st.integers(0, len(WORDS) - 1), st.lists(st.integers(1, 9999), max_size=3)
    ends = [(0, last), *draw(st.lists(pairs, max_size=10))]
    return [(a, b, draw(word), draw(cost), draw(cost), draw(ids)) for a, b in ends]


def build(arcs, options):
    *columns, ids = zip(*arcs, strict=True)
    ends = np.cumsum([len(steps) for steps in ids])
    spans = np.column_stack([np.r_[0, ends[:-1]], ends]).astype(np.int32)
    alignments = Alignments(np.array([id for steps in ids for id in steps], np.int32), spans)
    return Lattice.from_arcs(
        options.table,
        *columns,
        start=0,
        final=arcs[0][1],
        acoustic_scale=0.1,
        alignments=alignments,
    )


def paths(lattice, aligned=True):
    """Every path's words, graph cost, acoustic cost and transition ids."""

    def onward(state):
        if state == lattice.states - 1:
            yield (), 0.0, 0.0, ()
        for arc in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            label, alignments = lattice.label[arc], aligned and lattice.alignments
            own = (
                (lattice.symbols.names[label],) if label else (),
                lattice.graph[arc],
                lattice.acoustic[arc],
                tuple(alignments.ids[slice(*alignments.spans[arc])]) if alignments else (),
            )
            for rest in onward(lattice.target[arc]):
                yield tuple(a + b for a, b in zip(own, rest, strict=True))

    return sorted(onward(0))


def archive(lattices, format, **settings):
    options = WriteOptions(format, **settings)
    return b"".join(encode(Utterance(f"말{n}", one), options) for n, one in enumerate(lattices))


def read_back(data, folder, options):
    (folder / "file").write_bytes(data)
    utterances = list(read([folder / "file"], options))
    assert [(u.id, u.error) for u in utterances] == [
        (f"말{n}", None) for n in range(len(utterances))
    ]
    return [utterance.lattice for utterance in utterances]


@pytest.mark.parametrize("format", ["kaldi", "kaldi-text", "slf"])
@given(st.lists(arc_lists(), min_size=1, max_size=2))
def test_lattice_formats_keep_every_path(folder, options, format, arcs):
    lattices = [*(build(each, options) for each in arcs), Lattice.from_texts([])]
    again = read_back(archive(lattices, format), folder, options)
    aligned = format != "slf"
    assert [paths(one, aligned) for one in again] == [paths(one, aligned) for one in lattices]
    assert again[0].acoustic_scale == 0.1


@given(arc_lists())
def test_lists_keep_texts_and_costs(folder, options, arcs):
    lattice = build(arcs, options)
    (again,) = read_back(archive([lattice], "nbest", nbest=1000), folder, options)
    before, after = (k_best(one, 1000) for one in (lattice, again))
    assert dict(zip(*after[:2], strict=True)) == pytest.approx(
        dict(zip(*before[:2], strict=True)), abs=1e-5
    )


@pytest.mark.parametrize("format", ["ctm", "transcripts", "sausage"])
@given(arc_lists())
def test_results_keep_the_decoded_words(folder, options, format, arcs):
    lattices = [build([(0, 1, 1, 0, 0, [1])], options), build(arcs, options)]
    data = archive(lattices, format, mbr=True)
    again = read_back(data, folder, ReadOptions(options.words, format=format))
    found = consensus(lattices[1])
    if format != "sausage" or (found.confidences > 0.5).all():
        assert "".join(map(best_text, again[1:])) == found.text
    if format == "ctm":
        assert archive(again, "ctm") == data


@settings(max_examples=3)
@given(st.lists(arc_lists(), min_size=15, max_size=15))
def test_kaldi_reads_what_we_write_and_we_what_it_writes(kaldi, folder, options, arcs):
    lattices = [*(build(each, options) for each in arcs), Lattice.from_texts([])]
    for ours in ("kaldi", "kaldi-text"):
        for theirs in ("ark:-", "ark,t:-"):
            for compact in ("true", "false"):
                command = [kaldi / "lattice-copy", f"--write-compact={compact}", "ark:-", theirs]
                done = subprocess.run(command, input=archive(lattices, ours), capture_output=True)
                assert done.returncode == 0, done.stderr
                for before, after in zip(
                    lattices, read_back(done.stdout, folder, options), strict=True
                ):
                    assert len(paths(after)) == len(paths(before))
                    assert k_best(after, 1).costs == pytest.approx(
                        k_best(before, 1).costs, abs=1e-3
                    )
                    assert theirs == "ark,t:-" or paths(after) == paths(before)


def test_kaldis_binary_lists_are_read_with_their_costs(kaldi, folder, options):
    lattice = build([(0, 1, 1, 1, 20, [1]), (0, 1, 2, 2, 5, [2])], options)
    (folder / "in.ark").write_bytes(archive([lattice], "kaldi"))
    for command in (
        ["lattice-to-nbest", "--n=5", "ark:in.ark", "ark:n.ark"],
        ["nbest-to-linear", "ark:n.ark", "ark:ali", "ark:words", "ark:lm_cost", "ark:ac_cost"],
    ):
        subprocess.run(
            [kaldi / command[0], *command[1:]], cwd=folder, check=True, capture_output=True
        )
    (utterance,) = read([folder / "words"], options)
    assert (utterance.id, paths(utterance.lattice)) == ("말0", paths(lattice, aligned=False))


@pytest.mark.parametrize("format", ["kaldi-text", "slf"])
def test_words_survive_without_a_table(format):
    lattice = Lattice.from_texts([" ".join(WORDS[1:]), "가"], [1.0, 2.0])
    assert paths(parse_lattice(archive([lattice], format).decode())) == paths(lattice)


def test_workers_get_one_copy_of_a_large_table(tmp_path):
    (tmp_path / "words.txt").write_text("".join(f"w{id} {id}\n" for id in range(2000)))
    options = ReadOptions(words=tmp_path / "words.txt")
    lattice = build([(0, 1, 1999, 0, 0, [])], options)
    first, second = (pickle.loads(pickle.dumps(lattice)) for _ in range(2))
    assert first.symbols is second.symbols
    assert best_text(first) == "w1999"


PICTURED = Lattice.from_texts(['"];x \\N &amp;', "other"], [0.0, 1.0])


def test_the_picture_marks_the_winning_path_and_quotes_words():
    arcs = [row for row in archive([PICTURED], "dot").decode().splitlines() if "->" in row]
    labels = {row.split('"')[1]: "penwidth" in row for row in arcs}
    assert labels == {
        "&quot;];x 0.73": True,
        "\\\\N 0.73": True,
        "&amp;amp; 0.73": True,
        "other 0.27": False,
    }


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_shows_the_words_as_they_are():
    shown = set(ElementTree.fromstring(archive([PICTURED], "svg")).itertext())
    assert {'"];x 0.73', "\\N 0.73", "&amp; 0.73", "other 0.27"} <= shown
