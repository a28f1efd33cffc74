import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from malgil.pipeline.lattice import Lattice
from malgil.pipeline.search import k_best
from malgil.pipeline.streaming import Choice, End, Interim, Piece, UtteranceStream


def guess(text, key=None):
    return [Interim([Choice(text)], key)]


def piece(text, key=None, span=None):
    return [Piece([Choice(text)], key, span)]


def final(text, key=None):
    return [*piece(text, key), End()]


def brief(heard):
    return [(each.id, each.final, each.text) for each in heard]


def test_partials_come_only_when_the_text_changes():
    stream = UtteranceStream(prefix="car-")
    assert stream.push(guess("")) == []
    assert brief(stream.push(guess("잠실"))) == [("car-1", False, "잠실")]
    assert stream.push(guess("잠실")) == []
    assert brief(stream.push(final("잠실까지"))) == [("car-1", True, "잠실까지")]
    assert brief(stream.push(guess("아니"))) == [("car-2", False, "아니")]


def test_split_finals_are_joined_with_all_their_alternatives():
    stream = UtteranceStream()
    stream.push([Piece([Choice("잠실까지"), Choice("잠시까지", 1.0)])])
    assert brief(stream.push(guess("가"))) == [("1", False, "잠실까지 가")]
    (heard,) = stream.push([Piece([Choice("가자"), Choice("가지", 0.4)]), End()])
    paths = k_best(heard.utterance().lattice, 9)
    assert paths.texts == ["잠실까지 가자", "잠실까지 가지", "잠시까지 가자", "잠시까지 가지"]
    assert paths.costs.tolist() == pytest.approx([0, 0.4, 1, 1.4])


def test_a_final_sent_twice_counts_once_and_words_said_twice_count_twice():
    stream = UtteranceStream()
    assert len(stream.push(final("네"), 0.0)) == 1
    assert stream.push(final("네"), 0.1) == []
    assert len(stream.push(final("네"), 5.0)) == 1
    stream.push(guess("네"), 5.1)
    assert brief(stream.push(final("네"), 5.2)) == [("3", True, "네")]
    assert stream.push(final("네"), 60.0) == []  # this recogniser would have guessed first


def test_keys_tell_a_repeat_even_after_the_next_utterance_began():
    stream = UtteranceStream()
    stream.push(final("네", "a"))
    stream.push(guess("잠실", "b"))
    assert stream.push(final("네", "a")) == []
    assert brief(stream.push(final("잠실", "b"))) == [("2", True, "잠실")]
    assert brief(stream.push(final("잠실", "c"))) == [("3", True, "잠실")]


def test_an_idle_utterance_ends_though_the_same_guess_keeps_coming():
    stream = UtteranceStream(idle_seconds=2.0)
    assert stream.deadline is None
    stream.push(guess("잠실까지"), 10.0)
    assert stream.push(guess("잠실까지"), 11.0) == []
    assert stream.deadline == 12.0
    assert stream.expire(11.9) == []
    assert brief(stream.expire(12.0)) == [("1", True, "잠실까지")]
    assert stream.push(guess("잠실까지"), 13.0) == []
    assert stream.deadline is None
    assert stream.end(14.0) == []


@pytest.mark.parametrize(
    ("late", "expected"),
    [
        ("잠실까지 가자", []),
        ("잠실 까지 가자.", []),
        ("잠실까지 가줘", []),
        ("잠실까지 가자 빨리", ["빨리"]),
        ("주유소 찾아 줘", ["주유소 찾아 줘"]),
    ],
)
def test_after_an_explicit_end_only_new_words_come_out(late, expected):
    stream = UtteranceStream()
    stream.push(guess("잠실까지 가자"))
    assert brief(stream.end()) == [("1", True, "잠실까지 가자")]
    assert [heard.text for heard in stream.push(final(late), 1.0)] == expected


def test_a_similar_utterance_after_an_explicit_end_is_kept():
    stream = UtteranceStream()
    for number, text in enumerate(["잠실까지 가자", "강남까지 가자"], 1):
        stream.push(guess(text))
        assert brief(stream.end()) == [(str(number), True, text)]


def test_a_speaker_who_pauses_twice_within_one_piece_loses_no_words():
    stream = UtteranceStream()
    heard = []
    for now, text in [(0, "go to"), (3, "go to the airport")]:
        stream.push(guess(text), now)
        heard += stream.expire(now + 2)
    heard += stream.push(final("Go to the airport, please."), 6)
    assert [each.text for each in heard] == ["go to", "the airport", "please."]


def test_a_guess_that_is_taken_back_still_gets_its_final():
    stream = UtteranceStream()
    stream.push(guess("the"))
    assert brief(stream.push(final(""))) == [("1", True, "")]
    assert stream.push(final(""), 9) == []


def test_a_late_end_leaves_the_next_utterance_open():
    stream = UtteranceStream()
    stream.push(final("네"))
    stream.push(guess("잠실"))
    assert stream.push([End()]) == []
    assert brief(stream.push(final("잠실까지"))) == [("2", True, "잠실까지")]


def test_a_pause_in_the_audio_parts_two_utterances():
    stream = UtteranceStream()
    stream.push(piece("a", span=(0, 1)) + piece("b", span=(1.5, 2)))
    assert brief(stream.push(piece("c", span=(4, 5)))) == [("1", True, "a b"), ("2", False, "c")]


def test_a_lattice_stands_only_for_a_whole_utterance():
    lattice = Lattice.from_texts(["a", "b"])
    whole = [Piece([Choice("a")], lattice=lattice), End()]
    assert UtteranceStream().push(whole)[0].utterance().lattice is lattice
    assert UtteranceStream().push(piece("x") + whole)[0].lattice is None


def test_endless_speech_takes_bounded_memory():
    stream = UtteranceStream()
    tracemalloc.start()
    words = sum(
        len(heard.text.split())
        for number in range(5000)
        for heard in stream.push(piece(f"word{number}", number))
        if heard.final
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert words + len(stream.end()[0].text.split()) == 5000
    assert peak < 100_000


TEXTS = st.sampled_from(["", "a", "a b", "a b c", "x", "?"])
KEYS = st.sampled_from([None, 1, 2])
STEPS = st.one_of(
    st.builds(guess, TEXTS, KEYS),
    st.builds(piece, TEXTS, KEYS),
    st.builds(final, TEXTS, KEYS),
    st.sampled_from([[End()], "end", "expire"]),
)


@given(st.lists(st.tuples(STEPS, st.sampled_from([0.0, 0.5, 3.0])), max_size=30))
def test_every_id_ends_with_exactly_one_final_before_the_next_begins(steps):
    stream, heard, now = UtteranceStream(), [], 0.0
    for step, wait in [*steps, ("end", 0.0)]:
        now += wait
        heard += getattr(stream, step)(now) if isinstance(step, str) else stream.push(step, now)
    current = 1
    for each in heard:
        assert each.id == str(current)
        current += each.final
    assert not heard or heard[-1].final
