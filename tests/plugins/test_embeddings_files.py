"""Our folders of vectors, and other tools' files."""

import gzip
from pathlib import Path

import numpy as np
import pytest

from malgil.pipeline.errors import InputError
from malgil.plugins.embeddings.foreign import write_word2vec
from malgil.plugins.embeddings.store import load_bilingual, load_vectors, save_vectors
from malgil.plugins.embeddings.vectors import WordVectors

STORED = Path(__file__).parents[1] / "stored"
WORDS = ["길", "Road", "new\u00a0york"]
MATRIX = np.array([[0.1, -2e-7], [3, 4], [-1.5, 1 / 3]], np.float32)


@pytest.fixture
def gensim():
    return pytest.importorskip("gensim.models")


@pytest.mark.parametrize("binary", [False, True])
def test_word2vec_files_pass_both_ways_with_gensim(gensim, tmp_path, binary):
    write_word2vec(WordVectors(WORDS, MATRIX, np.ones(3, int)), tmp_path / "ours", binary)
    theirs = gensim.KeyedVectors.load_word2vec_format(tmp_path / "ours", binary=binary)
    assert theirs.index_to_key == WORDS
    theirs.save_word2vec_format(str(tmp_path / "theirs.gz"), binary=binary)
    for name in ("ours", "theirs.gz"):
        np.testing.assert_array_equal(load_vectors(tmp_path / name).lookup(WORDS), MATRIX)


def test_fasttext_models_keep_their_ngrams(gensim, tmp_path):
    sentences = [["한남대교", "건너", "bridges"]] * 5
    model = gensim.FastText(sentences, vector_size=4, min_count=1, bucket=97, min_n=1, max_n=4)
    gensim.fasttext.save_facebook_model(model, str(tmp_path / "model.bin"))
    save_vectors(load_vectors(tmp_path / "model.bin"), tmp_path / "folder")
    words = ["한남대교", "한강대교", "bridge", "banana"]  # the last repeats its n-grams
    for name in ("model.bin", "folder"):
        found = load_vectors(tmp_path / name).lookup(words)
        np.testing.assert_allclose(found, model.wv[words], atol=1e-6)
    (tmp_path / "cut.bin").write_bytes((tmp_path / "model.bin").read_bytes()[:300])
    with pytest.raises(InputError, match="not a whole, unquantised fastText model"):
        load_vectors(tmp_path / "cut.bin")


@pytest.mark.parametrize(
    "data",
    [
        "\ufeff2 2\r\n\u1100\u1175\u11af 1 2 \r\n\r\nroad 3 4 \r\n".encode(),
        gzip.compress("길 1 2\nroad\t3\t4".encode()),
        "2 2\n\n길 1 2\nroad 3 4\n".encode(),
        "2 2\n길\t1\t2\nroad 3 4\n".encode(),
    ],
)
def test_text_files_however_saved(tmp_path, data):
    (tmp_path / "vectors").write_bytes(data)
    assert load_vectors(tmp_path / "vectors").lookup(["길", "road"]).tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "holds no vectors"),
        (b"3 2\na 1 2\n", "promises 3 words, but 1 follow"),
        (b"a 1 2\nb 1\n", "vectors, line 2: expected a word and 2 numbers"),
        (b"a 1 2\nb 1 x\n", "vectors, line 2: not a word's vector"),
        (b"1 2\na 1 nan\n", "the vector of 'a' is not finite"),
        ("길 1 2\n".encode("cp949"), "convert it to UTF-8"),
        (b"2 2\na \x00\x00\x80?\x00", "not a whole word2vec binary file"),
    ],
)
def test_bad_files_name_the_cause(gensim, tmp_path, data, message):
    (tmp_path / "vectors").write_bytes(data)
    with pytest.raises(InputError, match=message):
        load_vectors(tmp_path / "vectors")


def test_stored_vectors_still_open():
    vectors = load_vectors(STORED / "vectors")
    (known,), (misheard,) = vectors.nearest(["한남대교", "주유쏘"], count=1)
    assert known[0].endswith("대교")
    assert misheard[0] in ("주유소", "주유기")
    with pytest.raises(InputError, match="holds one language"):
        load_bilingual(STORED / "vectors")


def test_stored_bilingual_vectors_still_open():
    vectors = load_vectors(STORED / "bilingual")
    assert [each[0][0] for each in vectors.translate(["다리", "터널"])] == ["bridge", "tunnel"]
    assert vectors.lookup(["다리", "bridge", "모름"]).any(axis=1).tolist() == [True, True, False]
    assert not load_vectors(STORED / "bilingual", side="target").lookup(["다리"]).any()
