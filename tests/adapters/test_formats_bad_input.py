"""Bad input is refused at once and by name, and takes no other utterance with it."""

import gzip
import random
import struct
import tracemalloc

import pytest

from malgil.adapters.formats import ReadOptions, read, source, streams
from malgil.adapters.formats.inline import parse_lattice
from malgil.adapters.formats.writers import WriteOptions, encode
from malgil.pipeline.errors import InputError
from malgil.pipeline.search import best_text
from malgil.pipeline.utterance import Utterance

ROWS = "0 1 1 1,10,3_4\n0 1 2 2,10,5\n1 2 2\n2\n"
IDS = ReadOptions(keep_ids=True)
STATES_AT = len(b"a \xd6\xfd\xb2\x7e....vector....compactlattice44") + 24
FIRST_STATE_AT = STATES_AT + 16


def entry(key, format="kaldi"):
    return encode(Utterance(key, parse_lattice(ROWS, IDS)), WriteOptions(format))


def patched(data, at, layout, value):
    return data[:at] + struct.pack(layout, value) + data[at + struct.calcsize(layout) :]


@pytest.fixture
def outcome(tmp_path):
    """Each utterance's text or error, and then what stopped the reading, if anything."""

    def outcome(content, words="<eps> 0\nx 1\ny 2\nz 4\n", **options):
        (tmp_path / "in").write_bytes(content.encode() if isinstance(content, str) else content)
        (tmp_path / "words").write_text(words or "")
        found = []
        try:
            reading = ReadOptions(words=words and tmp_path / "words", **options)
            for utterance in read([tmp_path / "in"], reading):
                found.append(utterance.error or best_text(utterance.lattice))
        except InputError as error:
            found.append(f"STOP {error}")
        assert not any("\n" in line for line in found)
        return [line.replace(f"{tmp_path}/", "") for line in found]

    return outcome


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("0 1 1\n1 0 1\n1\n", "the lattice has a cycle"),
        ("0 1 1 BadNumber,0,\n1\n", "a cost is NaN"),
        ("0 1 1 1e999,-1e999,\n1\n", "a cost is NaN"),
        ("0 1 1 -1e300,0,\n1\n", "a cost is NaN, minus infinity or out of range"),
        ("0 1 3\n1\n", "id 3 is not in words"),
        ("0 1 99\n1\n", "id 99 is not in words"),
        ("0 1 1\n", "no path leads"),
        ("0 1 1\n1 2 1 1;5,\n2\n", "row 2 is no arc or final state: '1 2 1 1;5,'"),
        ("0 99999999999 1\n", "row 1"),
        ("0 -1 1\n", "row 1"),
        ("0 1 1\n1 2 2\n2 3 1x\n3\n", "'1x' stands among word ids"),
    ],
)
def test_a_bad_text_lattice_is_reported_and_the_others_come_out(outcome, rows, cause):
    before, bad, after = outcome(f"a \n{ROWS}\nb \n{rows}\nc \n{ROWS}\n")
    assert (before, after) == ("x y", "x y")
    assert bad.startswith(f"in, utterance b: {cause}")


@pytest.mark.parametrize(
    ("at", "layout", "value", "cause"),
    [
        (FIRST_STATE_AT + 28, "<f", float("nan"), "NaN"),
        (FIRST_STATE_AT + 24, "<i", -5, "id -5"),
        (FIRST_STATE_AT + 48, "<i", 3, "not among the 3 states"),
        (FIRST_STATE_AT + 48, "<i", 0, "cycle"),
        (STATES_AT - 8, "<q", 2**40, "not among the 3 states"),
    ],
)
def test_a_bad_binary_lattice_is_reported_and_the_next_comes_out(outcome, at, layout, value, cause):
    bad, after = outcome(patched(entry("a"), at, layout, value) + entry("b"))
    assert bad.startswith("in, utterance a: ") and cause in bad
    assert after == "x y"


@pytest.mark.parametrize(
    "content",
    [
        lambda: patched(entry("a"), STATES_AT, "<q", 2**40),
        lambda: patched(entry("a"), STATES_AT, "<q", -1),
        lambda: patched(entry("a"), FIRST_STATE_AT + 8, "<i", 2**31 - 1),
        lambda: patched(entry("a"), FIRST_STATE_AT + 12, "<q", 2**62),
        lambda: patched(entry("a"), FIRST_STATE_AT + 36, "<i", -1),
        lambda: b"a \0B\4\xff\xff\xff\x7f\4\1\0\0\0\4\1\0\0\0\4\0\0\x80\x3f",
        lambda: b"a-1 \0B\4\xff\xff\xff\x7f",
        lambda: b"UTTERANCE=a\nN=4000000000 L=1\nI=0\n",
    ],
)
def test_counts_that_claim_gigabytes_take_no_memory(outcome, content):
    data = content()
    outcome(data)  # loads modules and compiled code
    tracemalloc.start()
    (message,) = outcome(data)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert message.startswith("STOP in, ") and "limit" in message
    assert peak < 5 * 2**20


def test_a_binary_archive_cut_anywhere_keeps_what_came_before(outcome):
    last = entry("b")
    for size in range(1, len(last)):
        first, cut = outcome(entry("a") + last[:size])
        assert first == "x y" and "truncated" in cut and "'b'" in cut


@pytest.mark.parametrize("format", ["kaldi-text", "slf"])
def test_a_text_archive_that_lost_rows_is_truncated(outcome, format):
    rows = entry("b", format).rstrip().splitlines(keepends=True)
    first, cut = outcome(entry("a", format) + b"".join(rows[:-1]))
    assert first in ("x y", "1 2") and "utterance b" in cut and "truncated" in cut


def test_truncated_gzip_keeps_what_came_before(outcome):
    packed = gzip.compress(b"".join(entry(f"u{n}") for n in range(50)), 0)
    *good, last = outcome(packed[: len(packed) // 2])
    assert good == ["x y"] * 25 and "truncated" in last


def test_a_wrong_symbol_table_is_one_message(outcome):
    (message,) = outcome(entry("a") * 10, words="<eps> 0\nx 1\n")
    assert message.startswith("STOP in, utterance a: id 2 is not in words; is --words")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (None, "in, utterance a: words are given as ids; name the decoder's table with --words"),
        ("<eps> 0\nx y z\n", "words, line 2: a symbol table's row is `symbol id`"),
        ("x 1\ny 1\n", "words, line 2: id 1 has two symbols"),
        ("x 2000000000\n", "words: id 2000000000 leaves over"),
        ("\n", "words: the symbol table is empty"),
    ],
)
def test_a_missing_or_broken_symbol_table_is_one_message(outcome, words, cause):
    (message,) = outcome(entry("a") * 10, words=words)
    assert message.startswith(f"STOP {cause}")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("N=2 L=1\nI=0\nI=1\nJ=0 S=0 E=7\n", "node 7 is used but not defined"),
        ("N=2 L=1\nI=0\nI=0\nJ=0 S=0 E=0\n", "same id"),
        ("N=2 L=1\nI=0\nI=1\nJ=0 S=0 E=1 a=nan\n", "a field of 'J=0 S=0 E=1 a=nan'"),
        ("N=2 L=2\nI=0\nI=1\nJ=0 S=0 E=1\nJ=1 S=1 E=0\n", "cycle"),
        ("N=2 L=1 lmscale=x\nI=0\nI=1\nJ=0 S=0 E=1\n", "lmscale=x"),
        ("VERSION=1.0\nSUBLAT=a\nN=1 L=0\nI=0\n.\n", "sub-lattices"),
        ("Frames 9\nNodes 1\n0 a 0 1 1\nInitial 0\nFinal 5\n", "line 5"),
        ("Frames 9\nNodes 1\n0 a 0 1 1\nInitial 0\nFinal 0\n", "truncated"),
        ("a [ 1 0.5 2 0.5 ] [ 1 0.", "truncated"),
        ("a [ 1 7 ]\n", "not between 0 and 1"),
        ("f 1 0.0 0.1 a\nf 1 0.1 0.1 b\nf 1 0.2 soon c\n", "line 3: 'soon'"),
        ("f 1 0.0 0.1 a\nf 1 * * <ALT>\n", "without <ALT_BEGIN>"),
        ('```json\n{"text": "a"}\n```\n', "line 1: a comment or Markdown fence precedes JSON"),
        ('{"nothing": "known"}', "JSON of no known recogniser"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not utf-8 text"),
    ],
)
def test_other_formats_name_the_cause(outcome, content, cause):
    (message,) = outcome(content)
    assert message.removeprefix("STOP ").startswith("in") and cause in message


def test_endless_entries_and_lines_stop_at_their_limits(outcome, monkeypatch):
    monkeypatch.setattr(streams, "MAX_ENTRY_BYTES", 2**20)
    monkeypatch.setattr(source, "MAX_LINE_BYTES", 2**20)
    assert "over the limit of 1 MiB" in outcome(gzip.compress(b"a \n" + b"0 1 1 0,0,\n" * 2**18))[0]
    assert "a line is over 1 MiB" in outcome(gzip.compress(b"a b" * 2**20))[0]


def test_only_what_was_typed_is_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    typed = ReadOptions(run_pipes=True)
    with pytest.raises(InputError, match="only from the command line"):
        list(read(["ark:touch ran |"]))
    (tmp_path / "list.scp").write_text("a touch ran |\n")
    assert "never run" in next(read(["list.scp"], typed)).error
    (tmp_path / "ark:touch ran |").write_text("a file\n")
    assert best_text(next(read(["ark:touch ran |"], typed)).lattice) == "a file"
    with pytest.raises(InputError):
        parse_lattice("ark:touch ran |", typed)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("size", [0, 70, 10_000])
def test_a_failed_pipe_is_an_error(tmp_path, size):
    (tmp_path / "ark").write_bytes(entry("a")[:size])
    with pytest.raises(InputError, match="the command failed with status 3"):
        list(
            read(
                [f"ark:cat '{tmp_path}/ark'; exit 3 |"], ReadOptions(keep_ids=True, run_pipes=True)
            )
        )


@pytest.mark.parametrize("format", ["kaldi", "kaldi-text", "slf", "sausage", "ctm", "nbest"])
def test_damage_never_gives_another_kind_of_error(outcome, format):
    chance, whole = random.Random(format), entry("a", format) + entry("b", format)
    for _ in range(150):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data))
            data[at : at + chance.randint(0, 2)] = [chance.choice(b"\0\xff\n -.,_09e=[")]
        outcome(data)
