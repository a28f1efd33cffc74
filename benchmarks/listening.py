"""Live decoders on synthesised English speech, beside PocketSphinx's own streaming loop.

Needs flite, and the `whisper` extra.
"""

import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pocketsphinx
from harness import print_table

from malgil.adapters.decoders import RATE, DecoderSettings, audio
from malgil.adapters.decoders.decoder import pcm16
from malgil.adapters.decoders.pocketsphinx import PocketSphinx
from malgil.adapters.decoders.whisper import Whisper
from malgil.pipeline.search import k_best
from malgil.pipeline.wer import edit_count

VOICES = ["rms", "slt", "awb"]
SENTENCES = [
    "drive to the central library",
    "is the highway blocked ahead",
    "i would like to stop for lunch somewhere",
    "what time do we arrive in chicago",
    "go around the tunnel if you can",
    "look for a pharmacy close to here",
    "how many miles are left",
    "bring me back home by the shortest road",
]


def own_loop(samples):
    """As in PocketSphinx's example of live recognition."""
    endpointer, decoder = pocketsphinx.Endpointer(), pocketsphinx.Decoder(loglevel="FATAL")
    data, size, words = pcm16(np.r_[samples, np.zeros(RATE)]), endpointer.frame_bytes, []
    for start in range(0, len(data) - size, size):
        was_in_speech = endpointer.in_speech
        if speech := endpointer.process(data[start : start + size]):
            if not was_in_speech:
                decoder.start_utt()
            decoder.process_raw(speech)
            if not endpointer.in_speech:
                decoder.end_utt()
                words.append(decoder.hyp().hypstr if decoder.hyp() else "")
    return [" ".join(words)]


def through(decoder, samples):
    final, *_ = [heard for heard in decoder.hear([samples]) if heard.final]
    return k_best(final.utterance().lattice, 20).texts


def main():
    recordings = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "speech.wav")
        for text in SENTENCES:
            for voice in VOICES:
                subprocess.run(["flite", "-voice", voice, "-t", text, "-o", path], check=True)
                recordings.append((text, np.concatenate(list(audio.from_file(path)))))
    words = sum(len(text.split()) for text, _ in recordings)
    seconds = sum(len(samples) for _, samples in recordings) / RATE
    whisper = Whisper(DecoderSettings("en", "openai/whisper-tiny", partials=False))
    # Each recording is a first utterance, so PocketSphinx starts anew and its loading counts.
    ways = {
        "PocketSphinx's own loop": own_loop,
        "malgil, pocketsphinx": lambda s: through(PocketSphinx(DecoderSettings("en")), s),
        "malgil, whisper-tiny, no partials": lambda s: through(whisper, s),
    }
    rows = []
    for name, recognise in ways.items():
        started = time.process_time()
        errors = [
            [edit_count(text, re.sub(r"[.,?!]", "", each.lower())) for each in recognise(samples)]
            for text, samples in recordings
        ]
        cpu = time.process_time() - started
        best, oracle = sum(each[0] for each in errors), sum(map(min, errors))
        rows.append([name, f"{best / words:.1%}", f"{oracle / words:.1%}", f"{cpu / seconds:.2f}"])
    print(f"{len(recordings)} recordings, {words} words, {seconds:.0f} s\n")
    print_table(["decoder", "WER", "best of up to 20", "CPU s for 1 s of speech"], rows)


if __name__ == "__main__":
    main()
