import gzip
import json
import math
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from malgil.adapters.formats import ReadOptions, read
from malgil.adapters.vendors import VENDORS, VendorStream
from malgil.pipeline.errors import InputError
from malgil.pipeline.search import best_text, k_best

FIRST, SECOND = "잠실까지 가자", "아니 강남역"


def google(text, **fields):
    return {"alternatives": [{"transcript": text}], **fields}


def aws(text, id, partial):
    result = {"Alternatives": [{"Transcript": text}], "IsPartial": partial, "ResultId": id}
    return {"Transcript": {"Results": [result]}}


def deepgram(text, start, settled=False, over=False):
    channel = {"alternatives": [{"transcript": text, "confidence": 0.9, "words": []}]}
    flags = {"is_final": settled, "speech_final": over}
    return {"type": "Results", "start": start, "channel": channel, **flags}


def clova(text, start, end, kind="gap"):
    fields = {"startTimestamp": start, "endTimestamp": end, "epdType": kind, "epFlag": False}
    return {"responseType": ["transcription"], "transcription": {"text": text, **fields}}


def web(*results, index=0):
    listed = [
        {"isFinal": final, "alternatives": [{"transcript": text, "confidence": confidence}]}
        for text, final, confidence in results
    ]
    return {"resultIndex": index, "results": listed}


def segment(text, start, end, **fields):
    return {"start": start, "end": end, "text": text, "avg_logprob": -0.3, **fields}


def item(word, start):
    times = {"start_time": str(start), "end_time": str(start + 0.4)}
    return {"alternatives": [{"confidence": "0.9", "content": word}], **times}


ANDROID = [("잠실", True, 0), (FIRST, True, 0), (FIRST, True, 0.9), (FIRST, True, 0.9)]
BYTE_PIECES = [" 잠실", "까지", " ", "<0xEA>", "<0xB0>", "<0x80>", "자"]

# Each is the same two utterances.
STREAMS = {
    "vosk": [{"partial": "잠실"}, {"text": FIRST}, {"text": ""}, {"partial": SECOND}],
    "sherpa-onnx": [
        {"text": "잠실", "tokens": [" 잠실"], "segment": 0, "is_final": False},
        {"text": "잠실까지가자", "tokens": BYTE_PIECES, "segment": 0, "is_final": True},
        {"text": "", "tokens": [], "segment": 1, "is_final": True},
        {"text": SECOND, "tokens": [], "segment": 2, "is_final": False, "is_eof": True},
    ],
    "sherpa-onnx python": [
        {"text": "잠실", "segment": 0},
        {"text": FIRST, "segment": 0},
        {"text": SECOND, "segment": 1},
    ],
    "whisper": [
        {
            "text": f" {FIRST} {SECOND} 감사합니다",
            "language": "ko",
            "segments": [
                segment(" 잠실까지", 0, 1, words=None),
                segment(" 가자", 1, 2),
                segment(f" {SECOND}", 6, 8),
                segment(" 감사합니다", 8, 30, no_speech_prob=0.9, avg_logprob=-1.4),
            ],
        }
    ],
    "whisper segments": [segment("잠실까지", 0, 1), segment("가자", 1, 2), segment(SECOND, 6, 8)],
    "whisper api": [{"text": FIRST, "language": "ko"}, {"text": SECOND}],
    "google": [
        {"speechEventType": "SPEECH_ACTIVITY_BEGIN"},
        {"results": [google("잠실", stability=0.9), google(" 까", stability=0.01)]},
        {"results": [google(FIRST, isFinal=True), google(" 아니", stability=0.1)]},
        {"results": [google(SECOND, is_final=True, result_end_offset="4s")]},
        {"results": [google(SECOND, is_final=True, result_end_offset="4s")]},
        {},
    ],
    "google batch": [
        {"results": [google("잠실까지"), google(" 가자")]},
        {"name": "7", "done": True, "response": {"results": [google(SECOND)]}},
    ],
    "azure": [
        {"Text": "잠실", "Offset": 100, "Duration": 5},
        {"RecognitionStatus": "Success", "Offset": 90, "Duration": 9, "DisplayText": FIRST},
        {"RecognitionStatus": "NoMatch", "Offset": 200, "Duration": 9},
        {"RecognitionStatus": "Success", "Offset": 300, "NBest": [{"Lexical": SECOND}]},
        {"RecognitionStatus": "EndOfDictation", "Offset": 400, "Duration": 0},
    ],
    "azure batch": [
        {
            "source": "drive.wav",
            "recognizedPhrases": [
                {"offset": "PT0.1S", "nBest": [{"confidence": 0.9, "lexical": FIRST}]},
                {"offset": "PT4S", "nBest": [{"confidence": 0.9, "lexical": SECOND}]},
            ],
        }
    ],
    "aws": [
        {"Transcript": {"Results": []}},
        aws("잠실", "a", True),
        aws(FIRST, "a", False),
        {"TranscriptEvent": aws("아니", "b", True)},
        aws(FIRST, "a", False),
        aws(SECOND, "b", False),
    ],
    "aws batch": [
        {
            "jobName": "drive",
            "results": {
                "transcripts": [{"transcript": f"{FIRST} {SECOND}"}],
                "items": [item("잠실까지", 0), item("가자", 1), item("아니", 5), item("강남역", 6)],
            },
        }
    ],
    "deepgram": [
        {"type": "SpeechStarted", "channel": [0, 1], "timestamp": 0.0},
        deepgram("잠실", 0),
        deepgram("잠실까지", 0, settled=True),
        deepgram("가자", 1, settled=True, over=True),
        deepgram("아니", 3),
        {"type": "UtteranceEnd", "channel": [0, 1], "last_word_end": 2.0},
        deepgram(SECOND, 3, settled=True),
        {"type": "UtteranceEnd", "channel": [0, 1], "last_word_end": 4.0},
        {"type": "Metadata", "request_id": "r"},
    ],
    "deepgram batch": [
        {"metadata": {}, "results": {"channels": [google(text)]}} for text in (FIRST, SECOND)
    ],
    "clova": [
        {"uid": "u", "responseType": ["config"], "config": {"status": "Success"}},
        clova("잠실까지", 0, 900),
        {"contents": json.dumps(clova("가자", 1000, 1500, "endPoint"))},
        clova(SECOND, 1600, 2500),
    ],
    "web-speech": [
        web(("잠실", False, 0.01)),
        web((FIRST, True, 0.9), (" 아니", False, 0.01)),
        web((FIRST, True, 0.9), index=1),
        web((FIRST, True, 0.9), (SECOND, True, 0.8), index=1),
    ],
    "web-speech sessions": [web((FIRST, True, 0.9)), web((SECOND, True, 0.9))],
    "web-speech android": [
        *(web(*ANDROID[: count + 1], index=count) for count in range(4)),
        web((SECOND, True, 0)),
    ],
    "web-speech without confidences": [
        web((FIRST, True, 0)),
        web((FIRST, True, 0), (SECOND, True, 0), index=1),
    ],
    "web-speech array-like": [
        {"results": [{"0": {"transcript": FIRST}, "length": 1, "isFinal": True}]},
        {"results": [{"0": {"transcript": SECOND}, "length": 1, "isFinal": False}]},
    ],
    "web-speech arrays": [
        {"results": [[{"transcript": FIRST, "isFinal": True}], [{"transcript": SECOND}]]},
    ],
    "pocketsphinx": [
        {"b": 0, "d": 1, "p": 1, "t": "<sil> 잠실까지(2) 가자"},
        {"b": 2, "d": 1, "p": 1, "t": f"++BREATH++ {SECOND} [NOISE]"},
    ],
}


def lines(messages):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in messages)


def read_text(tmp_path, text, **options):
    path = tmp_path / "drive.json"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return list(read([path], ReadOptions(**options)))


def texts(utterances):
    return [each.error or best_text(each.lattice) for each in utterances]


def costs(vendor, message):
    (heard,) = VendorStream(vendor).feed(message)
    return {text: pytest.approx(cost, abs=1e-3) for text, cost in heard.choices}


@pytest.mark.parametrize("name", STREAMS)
def test_a_live_stream_gives_one_final_for_each_utterance(name):
    stream = VendorStream(name.split()[0])
    heard = [each for message in STREAMS[name] for each in stream.feed(message)] + stream.end()
    assert [(each.id, each.text) for each in heard if each.final] == [("1", FIRST), ("2", SECOND)]


@pytest.mark.parametrize("name", STREAMS)
def test_a_file_is_recognised_in_any_layout(name, tmp_path):
    messages = STREAMS[name]
    indented = "".join(json.dumps(message, indent=2) for message in messages)
    for text in (lines(messages), indented, json.dumps(messages), json.dumps(messages, indent=0)):
        utterances = read_text(tmp_path, text)
        assert texts(utterances) == [FIRST, SECOND]
        assert [each.id for each in utterances] == ["drive-1", "drive-2"]
    assert texts(read_text(tmp_path, indented, format=name.split()[0])) == [FIRST, SECOND]


DIGITS = ["one zero zero zero one", "nah no to i know", "zero one eight zero three"]


@pytest.mark.parametrize(
    ("name", "starts", "alternatives"),
    [
        ("vosk_stream_words.txt", DIGITS, [1, 1, 1]),
        ("vosk_stream_alternatives.jsonl", DIGITS, [1, 10, 1]),
        ("pocketsphinx_align.json", ["he was not an ill disposed young man"], [1]),
        ("azure_detailed_nbest.json", ["hello", "hello hello"], [5, 5]),
        ("google_v1_first_result.json", ["there was a day about 10 years ago when"], [1]),
        ("aws_batch_items_fragment.json", ["one of the worst"], [1]),
    ],
)
def test_real_samples(shared, name, starts, alternatives):
    utterances = list(read([shared / "data/samples/json" / name]))
    assert [" ".join(text.split()[:9]) for text in texts(utterances)] == starts
    assert [len(k_best(each.lattice, 20).texts) for each in utterances] == alternatives


def test_vosk_confidences_are_log_scores():
    listed = [{"text": "a", "confidence": 174.6}, {"text": "b", "confidence": 173.9}]
    assert costs("vosk", {"alternatives": listed}) == {"a": 0, "b": 0.7}


def test_an_unset_confidence_leaves_the_rank():
    listed = [{"transcript": "a", "confidence": 0.9}, {"transcript": "b", "confidence": 0}]
    message = {"results": [{"alternatives": listed, "isFinal": True}]}
    assert costs("google", message) == {"a": 0, "b": 1.5 * math.log(2)}


def test_azure_confidences_demote_but_never_promote():
    ranked = {"a": 0.9, "b": 0.09, "c": 0.95}
    listed = [{"Lexical": text, "Confidence": value} for text, value in ranked.items()]
    expected = {"a": 0, "b": 1.5 * math.log(2) + math.log(10), "c": 1.5 * math.log(3)}
    assert costs("azure", {"RecognitionStatus": "Success", "NBest": listed}) == expected


def test_aws_punctuation_joins_the_word_before(tmp_path):
    mark = {"type": "punctuation", "alternatives": [{"confidence": None, "content": "?"}]}
    items = [item("no", 0), item("no", 0.4), mark]
    assert texts(read_text(tmp_path, json.dumps(items))) == ["no no?"]


def test_a_file_of_finals_may_repeat_itself_and_keeps_silent_recordings(tmp_path):
    assert texts(read_text(tmp_path, lines([{"text": "네"}] * 2))) == ["네", "네"]
    assert texts(read_text(tmp_path, lines([{"text": "", "segments": []}]))) == [""]
    assert texts(read_text(tmp_path, lines([{"partial": "the"}, {"text": ""}]))) == []


@pytest.mark.parametrize("ascii", [True, False])
def test_a_long_transcript_is_recognised_from_its_head_and_cut_up(tmp_path, ascii):
    segments = [segment(f" {FIRST}", at, at + 1) for at in range(6000)]
    whole = {"text": f" {FIRST}" * 6000, "segments": segments}
    found = texts(read_text(tmp_path, json.dumps(whole, ensure_ascii=ascii)))
    assert " ".join(found) == whole["text"].strip()
    assert max(map(len, found)) < 600


def test_bom_crlf_nfd_gzip_and_other_encodings(tmp_path):
    text = lines(STREAMS["deepgram"])
    untidy = "\ufeff" + unicodedata.normalize("NFD", text).replace("\n", "\r\n\r\n")
    assert texts(read_text(tmp_path, gzip.compress(untidy.encode()))) == [FIRST, SECOND]
    assert texts(read_text(tmp_path, text.encode(), encoding="cp949")) == [FIRST, SECOND]
    with pytest.raises(InputError, match="convert it to UTF-8"):
        read_text(tmp_path, text.encode("cp949"))


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"text": "cut sho', "bad JSON"),
        ("LOG (VoskAPI) loading", "bad JSON"),
        ('{"text": 7}', "Expected `str`, got `int`"),
        ('{"error": "busy"}', "its keys are ['error']"),
        ('{"alternatives": [{"text": "a", "confidence": NaN}]}', "not a finite number"),
        ('{"text": "\\ud800"}', "surrogate"),
        (
            '{"text": ' + "[" * 5000 + "]" * 5000 + "}",
            "nested",
        ),  # whichever limit Python meets first
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_message_fails_alone(tmp_path, bad, cause):
    before, error, after = texts(read_text(tmp_path, f'{{"text": "a"}}\n{bad}\n{{"text": "b"}}'))
    assert (before, after) == ("a", "b")
    assert "drive.json, line 2: " in error
    assert cause in error


def test_a_damaged_first_message_is_named_and_the_next_tells_the_vendor(tmp_path):
    error, *rest = texts(read_text(tmp_path, '{"a": 1,\n"b": 2,\n}\n' + lines(STREAMS["aws"])))
    assert "line 1: bad JSON" in error
    assert rest == [FIRST, SECOND]


def test_unknown_names_and_messages_list_the_choices():
    with pytest.raises(InputError, match="choose aws, azure"):
        VendorStream("siri")
    with pytest.raises(InputError, match="choose aws, azure"):
        VendorStream().feed({"weather": "fine"})


def damaged(value, data):
    """The message with one of its parts replaced."""
    if isinstance(value, dict | list) and value and data.draw(st.integers(0, 4)):
        copy = value.copy()
        key = data.draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
        copy[key] = damaged(copy[key], data)
        return copy
    return data.draw(st.sampled_from([None, -1, 10**400, math.inf, "x", [], {}, [[]], [{}], True]))


@pytest.mark.parametrize("vendor", VENDORS)
@given(data=st.data())
def test_damaged_messages_raise_only_input_errors(vendor, data):
    messages = [each for name in STREAMS if name.startswith(vendor) for each in STREAMS[name]]
    streams = [VendorStream(vendor), VendorStream()]
    for message in messages:
        message = damaged(message, data)
        for stream in streams:
            try:
                stream.feed(message)
            except InputError as error:
                assert "\n" not in str(error)
