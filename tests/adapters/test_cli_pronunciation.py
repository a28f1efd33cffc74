import json

import pytest


def test_normalize_keeps_a_line_for_each_line(malgil):
    assert malgil("normalize", stdin="\ufeff3시\r\n\r\n5km\r\n").stdout == "세 시\n\n오 킬로미터\n"


def test_normalize_inverse(malgil):
    done = malgil("normalize", "--inverse", "address", stdin="세종대로 백십\n사당\n")
    assert done.stdout == "세종대로 110\n사당\n"
    done = malgil("normalize", "--inverse", "time", "--text", "여덟 시 반")
    assert json.loads(done.stdout) == {"hour": 8, "minute": 30}


def test_g2p_reads_files_and_a_lexicon_in_another_encoding(malgil, tmp_path):
    (tmp_path / "in.txt").write_text("독립문 2번\n일산\n", "cp949")
    (tmp_path / "mine.tsv").write_text("일산\t일산|일싼\n", "cp949")
    arguments = ["g2p", "in.txt", "--hangul", "--alternatives", "--lexicon", "mine.tsv"]
    done = malgil(*arguments, "--encoding", "cp949", cwd=tmp_path)
    assert done.stdout == "동님무 니 번\n일산\t일싼\n"
    assert "--encoding" in malgil(*arguments, cwd=tmp_path, check=False).stderr


def test_g2p_json(malgil):
    assert json.loads(malgil("g2p", "--json", "--text", "5!").stdout) == [
        {"symbol": "o", "start": 0, "end": 1}
    ]


def test_kaldi_lexicon_from_a_symbol_table(malgil):
    done = malgil("g2p", "--kaldi", stdin="<eps> 0\n▁세계 1\n\n2번 2\n2번\n漢강 3\n#0 4\n")
    assert done.stdout == "▁세계 s e g ye\n▁세계 s e g e\n2번 i b eo xn\n"
    assert "3 words" in done.stderr
    assert "<eps> 漢강 #0" in done.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--ipa", "--hangul"], "at most one"), (["--hangul", "--language", "en"], "for English")],
)
def test_options_that_clash(malgil, options, cause):
    done = malgil("g2p", *options, stdin="a\n", check=False)
    assert done.returncode == 1
    assert cause in done.stderr
