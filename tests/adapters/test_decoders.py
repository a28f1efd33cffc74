import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from websockets.sync.server import serve

from malgil.adapters.decoders import RATE, DecoderSettings, audio, remote
from malgil.adapters.decoders.decoder import pcm16
from malgil.adapters.decoders.pocketsphinx import PocketSphinx
from malgil.pipeline.errors import ConfigError, InputError, MalgilError, ModelError
from malgil.pipeline.search import k_best

soundfile = pytest.importorskip("soundfile")
pytest.importorskip("soxr")

SENTENCES = ["take me to the airport", "how far is the next gas station"]
SECOND = np.zeros(RATE, np.float32)


def synthesised(path, *command):
    if not shutil.which(command[0]):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {command[0]}")
    subprocess.run([*command, path], check=True)
    return np.concatenate(list(audio.from_file(path)))


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    """Each sentence in a voice that PocketSphinx understands, which espeak's is not."""
    path = tmp_path_factory.mktemp("speech") / "sentence.wav"
    return [synthesised(path, "flite", "-voice", "rms", "-t", text, "-o") for text in SENTENCES]


def finals(heard):
    return [each for each in heard if each.final]


def test_pocketsphinx_gives_partials_then_a_lattice(speech):
    consumed = 0

    def blocks():
        nonlocal consumed
        for block in np.array_split(np.concatenate([speech[0], SECOND, speech[1]]), 50):
            consumed += 1
            yield block

    heard = [(consumed, each) for each in PocketSphinx(DecoderSettings("en")).hear(blocks())]
    (first_at, first), (_, second) = [(at, each) for at, each in heard if each.final]
    assert heard[0][0] < first_at < 30  # nothing waited for the audio's end
    assert [(first.id, first.text), (second.id, second.text)] == [
        *zip("12", SENTENCES, strict=True)
    ]
    paths = k_best(second.utterance().lattice, 5)
    assert (paths.texts[0], len(paths.texts)) == (SENTENCES[1], 5)


def test_silence_and_a_click_are_no_utterance():
    click = SECOND.copy()
    click[8000:8020] = 0.9
    assert list(PocketSphinx(DecoderSettings("en")).hear([SECOND, click, SECOND])) == []


def test_pocketsphinx_refuses_other_languages_and_wrong_folders(tmp_path):
    with pytest.raises(ConfigError, match="--config road_en"):
        PocketSphinx(DecoderSettings("ko"))
    with pytest.raises(ModelError, match="mdef"):
        PocketSphinx(DecoderSettings("ko", str(tmp_path)))


@pytest.fixture(scope="module")
def whisper():
    pytest.importorskip("transformers")
    from malgil.adapters.decoders.whisper import Whisper

    return lambda language, **settings: Whisper(
        DecoderSettings(language, "openai/whisper-tiny", **settings)
    )


def test_whisper_gives_partials_then_different_beams(whisper, speech):
    *partials, final = whisper("en", alternatives=4).hear([speech[1]])
    assert partials[0].text.lower().startswith("how")
    assert final.text.lower().rstrip("?.") == SENTENCES[1]
    assert len({choice.text for choice in final.choices}) == 4
    assert final.choices[0].cost == 0 < final.choices[1].cost < final.choices[3].cost


def test_whisper_writes_korean_in_hangul(whisper, tmp_path):
    words = "안녕하세요 감사합니다"
    samples = synthesised(tmp_path / "ko.wav", "espeak-ng", "-v", "ko", "-s", "130", words, "-w")
    (final,) = whisper("ko", partials=False).hear([samples])
    assert final.text.replace(".", "").replace(",", "") == words
    with pytest.raises(ModelError, match="does not know the language 'xx'"):
        whisper("xx")


@contextmanager
def serving(handler):
    with serve(handler, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield DecoderSettings("en", url=f"ws://127.0.0.1:{server.socket.getsockname()[1]}")


def test_the_vosk_client_against_a_recorded_session(shared):
    recorded = shared / "data/samples/json/vosk_stream_alternatives.jsonl"
    *replies, last = recorded.read_text().splitlines()
    received = []

    def vosk(connection):
        received.append(json.loads(connection.recv()))
        for reply in [*replies, last]:
            received.append(connection.recv())
            connection.send(reply)

    with serving(vosk) as settings:
        heard = list(remote.VoskServer(settings).hear([SECOND[:4] + 0.5] * len(replies)))
    assert received[0]["config"] == {"sample_rate": RATE, "words": 1, "max_alternatives": 5}
    assert (received[1], received[-1]) == (b"\x00\x40" * 4, '{"eof" : 1}')
    assert [each.text for each in heard[:2]] == ["one", "one zero"]
    assert [(each.text.split()[0], len(each.choices)) for each in finals(heard)] == [
        ("one", 1),
        ("nah", 10),
        ("zero", 1),
    ]


@pytest.mark.parametrize("server", ["c++", "python"])
def test_the_sherpa_onnx_client_against_both_servers_messages(server):
    received = []

    def sherpa(connection):
        for segment, text, final in [(0, "잠실", False), (0, "잠실까지", True), (1, "네", False)]:
            received.append(connection.recv())
            flags = {"is_final": final} if server == "c++" else {}
            connection.send(json.dumps({"text": text, "segment": segment, **flags}))
        if server == "c++":
            connection.send("Done!")
            list(connection)  # it leaves closing to the client

    with serving(sherpa) as settings:
        heard = list(remote.SherpaOnnxServer(settings).hear([SECOND[:2] + 0.25] * 2))
    assert received == [np.full(2, 0.25, "<f4").tobytes()] * 2 + ["Done"]
    assert [each.text for each in finals(heard)] == ["잠실까지", "네"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [("crash", "hung up early"), ("nonsense", "bad JSON"), ("silence", "said nothing")],
)
def test_a_failing_server_is_an_error_and_the_words_so_far_are_kept(fault, message, monkeypatch):
    monkeypatch.setattr(remote, "PATIENCE_SECONDS", 1.0 if fault == "silence" else 30.0)

    def vosk(connection):
        connection.send('{"partial": "go home"}')
        if fault == "crash":
            connection.close(1011)
        elif fault == "nonsense":
            connection.send("<html>")
        list(connection)

    heard = []
    with serving(vosk) as settings, pytest.raises(MalgilError, match=message):
        heard.extend(remote.VoskServer(settings).hear([SECOND]))
    assert [each.text for each in finals(heard)] == ["go home"]


def test_live_speech_gets_its_final_from_a_server_that_sends_none(monkeypatch):
    monkeypatch.setattr(remote.VoskServer, "idle_seconds", 0.05)
    answered = threading.Event()

    def vosk(connection):
        connection.send('{"partial": "go home"}')
        while connection.recv() != '{"eof" : 1}':
            pass
        connection.send('{"text": "go home"}')

    def microphone():
        yield SECOND
        assert answered.wait(60)

    with serving(vosk) as settings:
        heard = remote.VoskServer(settings).hear(microphone(), live=True)
        assert [next(heard).final, next(heard).final] == [False, True]
        answered.set()
        assert list(heard) == []


def test_no_server_is_one_clear_error():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings = DecoderSettings("en", url=f"ws://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(MalgilError, match="no vosk server answers"):
            list(remote.VoskServer(settings).hear([]))


def tone(rate):
    return (0.5 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate)).astype(np.float32)


def assert_is_the_tone(blocks):
    samples = np.concatenate(list(blocks))
    assert len(samples) == RATE
    assert np.abs(samples - tone(RATE))[200:-200].max() < 0.02


@pytest.mark.parametrize(
    ("name", "rate", "subtype"),
    [("a.wav", 44_100, "PCM_24"), ("a.wav", 8_000, "ULAW"), ("a.flac", RATE, "PCM_16")],
)
def test_files_are_mixed_down_and_resampled(tmp_path, name, rate, subtype):
    soundfile.write(tmp_path / name, np.c_[tone(rate), tone(rate)], rate, subtype)
    assert_is_the_tone(audio.from_file(tmp_path / name))


@pytest.mark.parametrize("name", ["a.wav", "a.raw"])
def test_a_file_without_a_header_is_refused_with_advice(tmp_path, name):
    (tmp_path / name).write_bytes(pcm16(tone(RATE)))
    with pytest.raises(InputError, match="raw PCM on standard input"):
        audio.from_file(tmp_path / name)


@pytest.mark.parametrize("header", [True, False])
def test_standard_input_takes_pcm_with_or_without_a_header(tmp_path, monkeypatch, header):
    path = tmp_path / "in.wav"
    if header:
        soundfile.write(path, np.c_[tone(48_000), tone(48_000)], 48_000, "PCM_16")
    else:
        path.write_bytes(pcm16(tone(8_000)) + b"\0")
    with path.open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        assert_is_the_tone(audio.from_standard_input(8_000))


def test_a_wav_header_that_is_cut_short_says_so(tmp_path, monkeypatch):
    (tmp_path / "in.wav").write_bytes(b"RIFF")
    with (tmp_path / "in.wav").open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        with pytest.raises(InputError, match=r"bad WAV header \(cut short\)"):
            list(audio.from_standard_input(RATE))


def test_the_microphone_is_read_at_its_own_rate(monkeypatch):
    @contextmanager
    def input_stream(rate, size, device, channels, dtype, callback):
        assert (rate, device) == (48_000, 3)
        for block in np.tile(tone(rate), 2).reshape(-1, size, channels):
            callback(block, size, None, None)
        yield

    fake = SimpleNamespace(
        query_devices=lambda *_: {"default_samplerate": 48_000.0},
        InputStream=input_stream,
        PortAudioError=OSError,
    )
    monkeypatch.setitem(sys.modules, "sounddevice", fake)
    blocks = audio.from_microphone("3")
    assert_is_the_tone([np.concatenate([next(blocks) for _ in range(15)])[:RATE]])


def test_listen_turns_speech_into_frames(malgil, speech, tmp_path):
    soundfile.write(tmp_path / "drive.wav", np.concatenate([speech[0], SECOND, speech[1]]), RATE)
    output = malgil("listen", tmp_path / "drive.wav", "--config", "road_en").stdout
    frames = [json.loads(line) for line in output.splitlines()]
    first, second = [frame for frame in frames if frame["final"]]
    assert not frames[0]["final"]
    assert [first["text"], second["text"]] == SENTENCES
    assert first["action"]["value"] == "search_route"
    assert [each["slot"] for each in first["components"]] == ["destination"]
