"""What small files of each format mean."""

import gzip
import json
import math
import os
import struct
import subprocess
import sys
import unicodedata

import pytest

from malgil.adapters.formats import ReadOptions, read
from malgil.adapters.formats.inline import parse_lattice
from malgil.adapters.formats.nbest import NBestEntry, nbest_lattice
from malgil.adapters.formats.writers import WriteOptions, encode
from malgil.pipeline.errors import InputError
from malgil.pipeline.search import best_text, k_best

KALDI = "말 \n0\t1\t잠실\t1,10,3_4\n0\t1\t강남\t2,10,\n1\t2\t가자\n2\t0.5,0,\n\n"
SLF = (
    "VERSION=1.0\nUTTERANCE=말\nN=3 L=3\nI=0\nI=1\nI=2\n"
    "J=0 S=0 E=1 W=잠실 l=-1\nJ=1 S=0 E=1 W=강남 l=-2\nJ=2 S=1 E=2 W=가자\n"
)
CLEAN = {
    "kaldi": KALDI,
    "slf": SLF,
    "sausage": "말 [ 잠실 0.7 강남 0.3 ] [ 가자 1 ]\n",
    "ctm": "말 A 0.0 0.5 잠실 0.9\n말 A 0.5 0.5 가자 0.8\n",
    "nbest": '{"id": "말", "nbest": [{"text": "잠실 가자"}, {"text": "강남 가자"}]}\n',
    "kaldi-nbest": "말-1 잠실 가자 \n말-2 강남 가자 \n",
}


@pytest.fixture
def load(tmp_path):
    def load(content, name="input", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read([tmp_path / name], ReadOptions(**options)))

    return load


def texts(utterances):
    return [(u.id, u.error or best_text(u.lattice)) for u in utterances]


def costs(lattice):
    return pytest.approx(dict(zip(*k_best(lattice, 10)[:2], strict=True)))


@pytest.mark.parametrize("format", CLEAN)
def test_the_way_a_file_was_saved_does_not_matter(load, format):
    clean = CLEAN[format]
    for content, encoding in [
        (clean.encode(), "utf-8"),
        (gzip.compress(clean.encode()), "utf-8"),
        (clean.rstrip().encode(), "utf-8"),
        (f"\ufeff\n\n{clean}\n\n".replace("\n", "\r\n").encode(), "utf-8"),
        (unicodedata.normalize("NFD", clean).encode(), "utf-8"),
    ]:
        assert texts(load(content, encoding=encoding)) == [("말", "잠실 가자")]


@pytest.mark.parametrize("format", [format for format in CLEAN if format != "nbest"])
@pytest.mark.parametrize("encoding", ["cp949", "utf-16"])
def test_what_a_program_writes_must_be_utf8(load, format, encoding):
    assert texts(load(CLEAN[format], encoding=encoding)) == [("말", "잠실 가자")]
    with pytest.raises(InputError, match="convert it to UTF-8") as refusal:
        (failed,) = load(CLEAN[format].encode(encoding), encoding=encoding)
        raise InputError(failed.error)
    assert "--encoding" not in str(refusal.value)


@pytest.mark.parametrize("encoding", ["cp949", "utf-16"])
def test_encoding_applies_to_what_people_save_and_not_to_the_table(load, tmp_path, encoding):
    words = tmp_path / "words.txt"
    words.write_text("<eps> 0\n잠실 1\n", "utf-8")
    for text, expected in {
        "잠실 가자\n": [("1", "잠실 가자")],
        CLEAN["nbest"]: [("말", "잠실 가자")],
        "utt_01 잠실 가자\nutt_02 강남\n": [("utt_01", "잠실 가자"), ("utt_02", "강남")],
    }.items():
        assert texts(load(text.encode(encoding), encoding=encoding, words=words)) == expected
        with pytest.raises(InputError, match="--encoding"):
            load(text.encode(encoding))
    words.write_text("<eps> 0\n잠실 1\n", encoding)
    with pytest.raises(InputError, match=r"words\.txt: not UTF-8 text; convert"):
        load("", encoding=encoding, words=words)


@pytest.mark.parametrize("encoding", ["", "korean-excel", "idna", "hex"])
def test_an_unusable_encoding_is_refused(load, encoding):
    with pytest.raises(InputError, match="no such encoding"):
        load("가자", encoding=encoding)


@pytest.mark.parametrize(
    ("name", "content", "option"),
    [
        ("lm", "made by a toolkit\n\n\\data\\\r\nngram 1=2\n", "--old-lm"),
        ("words", "<eps> 0\n잠실 1\n", "--words"),
        ("tokens", "<blk>\t0\r\n▁a\t1\r\n", "--words"),
        ("poi", "Our shops\nName;Lat;Lon\n잠실;37,5;127,1\n", "--places"),
        ("poi.CSV", "name,phone\n잠실,1\n", "--places"),
    ],
)
def test_a_file_whose_flag_was_forgotten_is_not_read_as_sentences(load, name, content, option):
    with pytest.raises(InputError, match=f"{name}: looks like .*{option}.*--format text"):
        load(content, name)
    assert len(load(content, name, format="text")) == len([*filter(None, content.splitlines())])


@pytest.mark.parametrize("line", ["name", "name, please", "exit 0", "<unk> 0 to go", "\\data\\"])
def test_sentences_that_resemble_other_files_are_read(load, line):
    assert texts(load(f"{line}\ngo home\n")) == [("1", line), ("2", "go home")]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have Unicode names alone")
def test_a_name_that_is_not_unicode_gives_ids_and_errors_that_can_be_written(load):
    name = os.fsdecode("말".encode("cp949"))
    assert load(SLF.replace("UTTERANCE=말\n", ""), name)[0].id == r"\xb8\xbb"
    assert r"\xb8\xbb, line 1" in load('{"nbest": 3}', name)[0].result().error


@pytest.mark.parametrize(
    "lines",
    [
        ["잠실까지 가자", "[강남] 쪽으로"],
        ["take exit #3"],
        ["1", "2", "3"],
        ["네", "10 30 분", "2 번"],
        ["1-1 번 버스"],
        ["도착 10:30"],
        ["버스 번호 10 20 번"],
        ["{괄호} 열고", "N=5 라고 했어요"],
        ["금액", "1 2 3 1,000 원 이요"],
    ],
)
def test_sentences_are_not_taken_for_anything_else(load, lines):
    assert texts(load("\n".join(lines) + "\n")) == [(str(n), s) for n, s in enumerate(lines, 1)]


def test_blank_lines_among_sentences_do_not_count(load):
    assert texts(load("잠실까지 가자\n\n \n네\n")) == [("1", "잠실까지 가자"), ("2", "네")]


def test_an_empty_file_has_no_utterances(load):
    assert load("") == []


def test_kaldis_transcripts_keep_their_keys(load):
    assert texts(load("utt_01 잠실 가자\nutt_02\n")) == [("utt_01", "잠실 가자"), ("utt_02", "")]


@pytest.mark.parametrize(
    "ids",
    [
        *("u3 u7", "utt1 utt2", "UTT17 UTT5", "0001 0042", "S01 S07", "발화1 발화2", "a.wav 1.wav"),
        *("1 2 3", "1 3 4", "1 2 1 2", "0 1", "101 102 103", "spk1utt9 spk2utt4"),
    ],
)
def test_ids_of_one_shape_are_no_part_of_the_text(load, ids):
    expected = [(id, "집에 가자") for id in ids.split()]
    assert texts(load("".join(f"{id} {text}\n" for id, text in expected))) == expected


@pytest.mark.parametrize("mark", ["{}. ", "{}) ", "({}) ", " {}.\t", "{}."])
def test_a_numbered_list_loses_its_numbers(load, mark):
    saved = f"{mark.format(1)}집에 가자\n{mark.format(2)}안내 종료\n"
    assert texts(load(saved)) == [("1", "집에 가자"), ("2", "안내 종료")]


@pytest.mark.parametrize(
    "lines",
    [
        *("u3 집에 가자", "GS25 찾아줘|GS25 어디야", "GS25 찾아줘|E1 충전소", "3번 출구|4번 출구"),
        *("63 빌딩|88 올림픽대로", "1 Main Street|10 Downing Street", "M25 north|M4 west", "1|2"),
        *("1 번 출구|1 번 국도", "1.5km 앞|2.5km 앞", "u1 가자|집에 가자", "B2 주차장|B3 주차장"),
    ],
)
def test_sentences_that_begin_with_numbers_stay_whole(load, lines):
    assert [text for _, text in texts(load(lines.replace("|", "\n")))] == lines.split("|")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"Score": -9}, {"Score": -1}),
        ({"score": -9}, {"SCORE": "-1"}),
        ({"score": -9, "Score": 0}, {"score": -1, "LM": "kenlm"}),
        ({"Acoustic": -9, "LM": -9}, {"Acoustic": -1, "LM": -1}),
    ],
)
def test_scores_count_in_any_case(load, first, second):
    line = json.dumps({"nbest": [{"text": "a", **first}, {"text": "b", **second}]})
    assert texts(load(line)) == [("1", "b")]


def test_scores_on_some_entries_only_are_reported_once(load, caplog):
    load(
        '{"nbest": [{"text": "a"}]}\n'
        + '{"nbest": [{"text": "a"}, {"text": "b", "score": 1}]}\n' * 2
    )
    (message,) = caplog.messages
    assert 'line 2: some entries lack "score"' in message


@pytest.mark.parametrize("magic", [b"PK\3\4", b"\xd0\xcf\x11\xe0"])
def test_a_workbook_is_called_one(load, magic):
    with pytest.raises(InputError, match=r"input: is an .*Excel workbook.*save it as CSV"):
        load(magic + b"\x14\0\xff")


def test_words_that_happen_to_be_pieces_are_not_glued(load, tmp_path):
    (tmp_path / "words").write_text("<eps> 0\n▁가 1\n잠실 2\n강남 3\n가자 4\n", encoding="utf-8")
    assert texts(load(KALDI, words=tmp_path / "words")) == [("말", "잠실 가자")]


ENTRIES = [NBestEntry("a", -3.0, -10.0, -2.0), NBestEntry("b", -3.5, -5.0, -3.0)]


def test_lists_rank_by_score_and_keep_its_parts():
    lattice = nbest_lattice(ENTRIES)
    assert costs(lattice) == {"a": 3.0, "b": 3.5}
    assert (lattice.acoustic_scale, sorted(lattice.graph)) == (0.1, pytest.approx([2, 3]))


def test_a_scale_replaces_the_score():
    assert costs(nbest_lattice(ENTRIES, 1.0)) == {"a": 12.0, "b": 8.0}


def test_a_score_with_other_weights_in_it_still_ranks():
    entries = [NBestEntry("a", -1.0, -90.0, -9.0), NBestEntry("b", -7.0, -5.0, -3.0)]
    assert costs(nbest_lattice(entries)) == {"a": 1.0, "b": 7.0}


def test_a_list_with_some_scores_missing_is_ranked_by_order():
    assert best_text(nbest_lattice([NBestEntry("a"), NBestEntry("b", 5.0)])) == "a"


def test_one_bad_list_leaves_the_others(load):
    rows = [{"id": 7, "nbest": []}, {"id": "b", "nbest": [{"text": 1}]}, {"text": "가자", "x": 1}]
    first, second, third, fourth = texts(load("\n".join([*map(json.dumps, rows), '{"nbest": ['])))
    assert (first, third) == (("7", ""), ("3", "가자"))
    assert second[0] == "b" and "line 2" in second[1] and "$.nbest[0].text" in second[1]
    assert "line 4" in fourth[1]


@pytest.mark.parametrize("indent", [None, 2])
def test_lists_may_be_indented_or_in_an_array(load, indent):
    first = {"id": "a", "nbest": [{"text": "x", "score": "-2"}, {"text": "y", "score": -1}]}
    assert texts(load(json.dumps(first, indent=indent))) == [("a", "y")]
    found = texts(load(json.dumps([first, 5, {"text": "z"}], indent=indent)))
    assert found[::2] == [("a", "y"), ("3", "z")] and "item 2" in found[1][1]


def test_kaldi_text_may_be_unsorted_with_dead_ends_and_several_finals():
    rows = "5 9 b 1,0,\n2 1,0,\n5 2 a 1,10,\n9 2 c\n9 4,0,\n5 7 dead\n5 2 never Infinity,0,\n"
    assert costs(parse_lattice(rows)) == {"b c": 2.0, "a": 3.0, "b": 5.0}


def test_plain_lattices_join_each_words_frames():
    lattice = parse_lattice("k\n0 1 3 a 1,2\n1 2 4 <eps> 1,2\n2 3 5 b\n3\n")
    assert lattice.arc_times(0.01).tolist() == [[0, 0.02], [0.02, 0.03]]
    assert (lattice.graph.tolist(), lattice.alignments.ids.tolist()) == ([2, 0], [3, 4, 5])


def test_float64_archives_are_read(load):
    weight = struct.pack("<ddii", 1.5, 20.0, 1, 9)
    header = b"\xd6\xfd\xb2\x7e\6\0\0\0vector\x10\0\0\0compactlattice84"
    header += struct.pack("<iiQqqq", 2, 0, 0, 0, 2, 0)
    first = struct.pack("<ddiqii", math.inf, math.inf, 0, 1, 4, 4) + weight + struct.pack("<i", 1)
    (utterance,) = load(b"k " + header + first + weight + bytes(8), keep_ids=True)
    assert costs(utterance.lattice) == {"4": 7.0}


def test_slf_weighs_scores_as_its_header_says():
    lattice = parse_lattice(
        "base=10 lmscale=2 acscale=0.5 prscale=3 wdpenalty=-4 tscale=0.01\nNODES=3 LINKS=2\n"
        "I=9 time=0\nI=4 t=50 WORD=\\352\\260\\200 unknown=x\nI=2 t=70 W=!NULL # comment\n"
        "J=0 START=9 END=4 acoustic=-1E1 language=-1 r=-1 lm=9\nJ=1 S=4 E=2 a=-2\n"
    )
    assert costs(lattice) == {"가": (0.5 * 12 + 2 * 1 + 3 * 1 + 4) * math.log(10) / 2}
    assert lattice.times.ravel().tolist() == pytest.approx([0, 0.5, 0.5, 0.7])


def test_slf_has_plain_probabilities_quotes_and_binary_fields(load):
    head = b'base=0\nN=3 L=2\nI=0 W=\'em\nI=1\nI=2\nJ=0 S=0 E=1 W="it\\"s" a=0.5\n'
    (utterance,) = load(head + b"J~\0\0\0\n S=1 E~\0\0\0\2 l~" + struct.pack(">f", 0.25) + b"\n")
    assert costs(utterance.lattice) == {"'em it\"s": math.log(8)}


def test_an_slf_dead_end_is_not_an_end():
    nodes = "N=3 L=2\nI=0 t=0\nI=1 t=0.1 W=dead\nI=2 t=0.9 W=go\n"
    assert best_text(parse_lattice(nodes + "J=0 S=0 E=1 a=-1\nJ=1 S=0 E=2 a=-9\n")) == "go"


def test_ctm_has_channels_comments_and_rows_out_of_order(load):
    rows = ";; note\nf A 1.0 0.5 b 0.5\nf B 0.2 0.1 x -3\nf A 0.0 0.5 a 0.25\n"
    found = load(rows)
    assert texts(found) == [("f-A", "a b"), ("f-B", "x")]
    again = encode(found[0], WriteOptions("ctm"))
    assert again == b"f-A 1 0.00 0.50 a 0.2500\nf-A 1 1.00 0.50 b 0.5000\n"


def test_ctm_alternatives_are_paths(load):
    words = ["0.0 0.1 go", "* * <ALT_BEGIN>", "0.1 0.1 um", "* * <ALT>", "* * @", "* * <ALT_END>"]
    (utterance,) = load("".join(f"f 1 {row}\n" for row in [*words, "0.2 0.1 on"]))
    assert costs(utterance.lattice) == {"go um on": 0, "go on": 0}


def test_ranks_are_numbers_and_keys_split_at_the_last_hyphen(load):
    (utterance,) = load("a-b-1 x\na-b-10 z\na-b-2 y\n")
    assert (utterance.id, k_best(utterance.lattice, 3).texts) == ("a-b", ["x", "y", "z"])


def test_scripts_point_past_the_key_and_may_name_paths_with_spaces(tmp_path):
    (tmp_path / "my lat.ark").write_text("skipped \n\n" + KALDI, encoding="utf-8")
    (tmp_path / "index").write_text("gone none.ark:3\nhere my lat.ark:14\n")
    gone, here = texts(read([f"scp:{tmp_path / 'index'}"]))
    assert "line 1, utterance gone: none.ark: no such file" in gone[1]
    assert here == ("here", "잠실 가자")
    assert texts(read([f"scp,p,s,cs:{tmp_path / 'index'}"])) == [here]


def test_binary_sausages_leave_the_process_as_it_was(tmp_path):
    pairs = struct.pack("<BiBiBiBfBiBf", 4, 1, 4, 2, 4, 5, 4, 0.25, 4, 6, 4, 0.75)
    (tmp_path / "sau").write_bytes("정자 ".encode() + b"\0B" + pairs)
    script = """if True:
        import os, sys
        from malgil.adapters.formats import ReadOptions, read
        from malgil.pipeline.search import best_text
        before, started = dict(os.environ), []
        sys.addaudithook(lambda event, _: event == "subprocess.Popen" and started.append(event))
        (found,) = read(["sau"], ReadOptions(keep_ids=True))
        assert (found.id, best_text(found.lattice)) == ("정자", "6")
        assert "kaldi_io" in sys.modules and dict(os.environ) == before and not started
    """
    environment = {name: value for name, value in os.environ.items() if name != "KALDI_ROOT"}
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")
    assert done.stderr.strip() == b"without --words, ids stand in for the words"


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes")
@pytest.mark.parametrize("content", [KALDI, "잠실 가자\n", CLEAN["nbest"]])
def test_a_live_source_is_answered_before_it_ends(tmp_path, content):
    os.mkfifo(tmp_path / "live")
    writer = os.open(tmp_path / "live", os.O_RDWR)
    os.write(writer, content.encode())
    assert best_text(next(read([tmp_path / "live"])).lattice) == "잠실 가자"
    os.close(writer)
