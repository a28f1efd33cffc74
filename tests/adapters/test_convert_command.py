import gzip
import json

import pytest

LISTS = (
    '{"id": "a", "nbest": [{"text": "잠실 가자", "score": -1}, {"text": "강남", "score": -2}]}\n'
    '{"id": "b", "nbest": 5}\n'
    '{"id": "c", "text": "강남 가자"}\n'
)


def test_lists_become_an_archive_with_a_new_table_and_come_back(malgil, tmp_path):
    arguments = ["convert", "-", "-o", "lat.ark.gz", "--write-words", "words.txt"]
    done = malgil(*arguments, stdin=LISTS, cwd=tmp_path, check=False)
    assert done.returncode == 1 and "standard input, line 2" in done.stderr
    assert gzip.decompress((tmp_path / "lat.ark.gz").read_bytes()).startswith(b"a \xd6")
    assert (tmp_path / "words.txt").read_text("utf-8") == "<eps> 0\n잠실 1\n가자 2\n강남 3\n"

    pipe = "ark:gunzip -c lat.ark.gz |"
    done = malgil("convert", pipe, "--words=words.txt", "--to=nbest", "--only=a", cwd=tmp_path)
    assert json.loads(done.stdout) == json.loads(LISTS.splitlines()[0])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "out.xyz"], "name the format with --to"),
        (["-o", "out.svg"], "choose it, as in --only a"),
        (["-o", "out.slf", "--only", "z"], "no utterance of id 'z'"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_no_file(malgil, tmp_path, arguments, cause):
    done = malgil("convert", "-", *arguments, stdin=LISTS, cwd=tmp_path, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and cause in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("outputs", [["-o", "./a.jsonl"], ["--write-words", "a.jsonl"]])
def test_an_input_is_not_written_over(malgil, tmp_path, outputs):
    (tmp_path / "a.jsonl").write_text(LISTS, "utf-8")
    done = malgil("convert", "a.jsonl", "--to=kaldi-text", *outputs, cwd=tmp_path, check=False)
    assert done.returncode == 1 and "is also an input" in done.stderr
    assert (tmp_path / "a.jsonl").read_text("utf-8") == LISTS
