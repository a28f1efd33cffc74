"""Reading sentence pairs, the shuffle, the mappings and translation."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from malgil.pipeline.errors import InputError
from malgil.plugins.embeddings import measures
from malgil.plugins.embeddings.algebra import centred
from malgil.plugins.embeddings.bilingual import BilingualVectors
from malgil.plugins.embeddings.mapping import extend, seed_lexicon
from malgil.plugins.embeddings.parallel import read_pairs
from malgil.plugins.embeddings.shuffle import interleave, train_shuffled
from malgil.plugins.embeddings.skipgram import SkipGram
from malgil.plugins.embeddings.vectors import WordVectors


def pairs_in(folder, files):
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return list(read_pairs([str(folder / name) for name in files]))


def test_a_table_and_aligned_files_give_the_same_pairs(tmp_path):
    expected = [("왼쪽", "left"), ('"길"', "road")]
    assert pairs_in(tmp_path, {"t": '\ufeff왼쪽\tleft\tcredit\r\n\r\n"길"\troad'}) == expected
    assert pairs_in(tmp_path, {"a": '왼쪽\n"길"\n', "b": "left\nroad\n\n"}) == expected


@pytest.mark.parametrize(
    "saved",
    [
        "응, 가.\tYes, go.\n1\tOne\n",
        "한국어\t영어\n응, 가.\tYes, go.\n1\tOne\n",
        "Source\tTarget\tcredit\n응, 가.\tYes, go.\t17\n1\tOne\t18\n",
        "ko-KR;en_US\n응, 가.;Yes, go.\n1;One\n",
        'ko,en\n"응, 가.","Yes, go."\n,\n1,One\n',
        "sep=|\n응, 가.|Yes, go.\n1|One\n",
    ],
)
def test_pairs_read_the_same_however_they_were_saved(tmp_path, saved):
    assert pairs_in(tmp_path, {"t": saved}) == [("응, 가.", "Yes, go."), ("1", "One")]


def test_a_languages_name_may_be_a_pair(tmp_path):
    assert pairs_in(tmp_path, {"t": "한국어\tKorean\n"}) == [("한국어", "Korean")]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("1\t가.\tGo.\n2\t와.\tCome.\n", "line 1: column 1 holds only numbers"),
        ("가.\t1\tGo.\n", "line 1: column 2 holds only numbers"),
        ("id,ko,en\n1,가.,Go.\n", r"line 2: column 1 \('id'\) holds only numbers"),
        ("key\tko\ten\na\t가.\tGo.\n", "line 1: column 1 .* not one of the two languages"),
        ("가.,Go.\n와.,Come.\n응, 가.,Yes.\n", "line 3: .*quote a text"),
        ("안녕, 친구\n잘 가, 친구\n", "line 1: expected a text, a tab"),
        ("1,5 km;1,5 km\n", "line 1: expected a text, a tab"),
    ],
)
def test_an_unclear_table_of_pairs_is_refused(tmp_path, saved, cause):
    with pytest.raises(InputError, match=cause):
        pairs_in(tmp_path, {"t": saved})


def test_subtitles_are_paired_by_time(tmp_path):
    korean = (
        "1\n00:00:01,000 --> 00:00:05,000\n<i>다리를 건너서</i>\n우회전\n\n"
        "2\n00:00:06,000 --> 00:00:07,000\n자막 제작\n\n"
        "3\n01:00:00,000 --> 01:00:02,000\n{\\an8}출구\n12\n\n"
        "4\n02:00:00,000 --> 02:00:01,000\n끝\n"
    )
    english = (
        "1\r\n00:00:01,200 --> 00:00:03,000\r\nCross the bridge\r\n\r\n"
        "2\r\n00:00:03,000 --> 00:00:06,100\r\nand turn right.\r\n\r\n"
        "3\r\n01:00:00.300 --> 01:00:02.300 X1:0\r\nExit 12\r\n"
    )
    assert pairs_in(tmp_path, {"ko.srt": korean, "en.SRT": english}) == [
        ("다리를 건너서 우회전", "Cross the bridge and turn right."),
        ("출구 12", "Exit 12"),
    ]


CUE = "1\n00:00:01,000 --> 00:00:02,000\nhello\n"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"t": "a\tb\nc,d\n"}, "t, line 2: expected a text, a tab"),
        ({"a": "x\n", "b": "x\ny\n"}, "b, line 2: .*a has no such line"),
        ({"a.srt": CUE}, "two .srt files"),
        ({"a.srt": CUE, "b.srt": "hello"}, "b.srt: holds no subtitles"),
        ({"a.srt": CUE, "b.srt": "1\n00:01 --> 00:02\nhi"}, "b.srt, line 2: expected times"),
        ({"a.srt": CUE, "b.srt": CUE.replace("00:0", "01:0")}, "shown at the same time"),
    ],
)
def test_bad_pairs_name_the_place(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        pairs_in(tmp_path, files)


def test_the_shuffle_follows_the_length_ratio():
    assert "".join(interleave("abcd", "XY")) == "aXbcYd"


@given(st.text("abc"), st.text("XYZ"))
def test_the_shuffle_keeps_each_side_in_order(source, target):
    merged = interleave(source, target)
    assert "".join(filter(str.islower, merged)) == source
    assert "".join(filter(str.isupper, merged)) == target


def test_the_shuffle_learns_translations_and_keeps_false_friends_apart():
    pytest.importorskip("gensim")
    lexicon = {"come": "how", "vieni": "come"} | {f"{n}a": f"z{chr(97 + n)}" for n in range(20)}
    draw = random.Random(0)
    sentences = [draw.sample(sorted(lexicon), 3) for _ in range(1500)]
    pairs = [(" ".join(each), " ".join(map(lexicon.get, each))) for each in sentences]
    vectors = train_shuffled(pairs, "pairs", SkipGram(dimensions=24, epochs=10, sample=0))
    found = vectors.translate(list(lexicon), 1, "cosine")
    assert [matches[0][0] for matches in found] == list(lexicon.values())


def side(prefix, matrix, count=5):
    words = [f"{prefix}{row}" for row in range(len(matrix))]
    return WordVectors(words, centred(matrix.astype(np.float32)), np.full(len(matrix), count))


@pytest.fixture
def spaces():
    """200 meanings. The pairs show 100, and each language's own vectors turn them their way."""
    draw = np.random.default_rng(0)
    meanings = draw.normal(size=(200, 12))
    turns = [np.linalg.qr(draw.normal(size=(size, 12)))[0].T for size in (12, 20)]
    shared = BilingualVectors(side("s", meanings[:100]), side("t", meanings[:100]))
    return shared, side("s", meanings @ turns[0]), side("t", meanings @ turns[1])


@pytest.mark.parametrize("mapping", ["ridge", "single", "orthogonal"])
def test_a_mapping_reaches_words_that_no_pair_had(spaces, mapping):
    shared, source, target = spaces
    seeds = seed_lexicon(shared)
    assert seeds == [(f"s{n}", f"t{n}") for n in range(100)]
    dictionary = {f"s{n}": {f"t{n}"} for n in range(200)}
    assert measures.translation(shared, dictionary)[1] == (1, 0.5, 100, 200)
    mapped = extend(shared, source, target, seeds, mapping)
    assert measures.translation(mapped, dictionary, "csls")[1] == (1, 1, 200, 200)


def test_swapped_vectors_are_noticed(spaces):
    shared, source, target = spaces
    with pytest.raises(InputError, match="swapped"):
        extend(shared, target, source, seed_lexicon(shared))


def at_angles(angles):
    radians = np.radians(list(angles.values()))
    matrix = np.stack([np.cos(radians), np.sin(radians)], axis=1).astype(np.float32)
    return WordVectors(list(angles), matrix, np.ones(len(angles), int))


def test_retrieval_marks_down_hubs_and_favours_cognates():
    vectors = BilingualVectors(
        at_angles({"tunnel": 0, "b": 60, "c": 70}),
        at_angles({"hub": 20, "dark": -25, "tunnels": -28}),
    )
    best = [
        next(vectors.translate(["tunnel"], 1, way))[0][0] for way in ("cosine", "csls", "informed")
    ]
    assert best == ["hub", "dark", "tunnels"]
    assert list(vectors.translate(["unknown"])) == [[]]
