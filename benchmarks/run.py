"""The benchmarks in turn, as Markdown tables: python benchmarks/run.py [models]

By default, those that time each feature through its interfaces and beside its peer (half an
hour). `models` runs the rest, which compare designs and reproduce the papers (an hour and a
half). Leave the machine idle meanwhile.
It needs all the extras, Kaldi, flite, and: pip install --pre python-crfsuite ko-pron kornorm
"""

import subprocess
import sys
import tempfile
from pathlib import Path

SPEED = ["interfaces", "interfaces cold", "growth", "spotting", "public_sets", "rescoring"]
SPEED += ["formats", "phonetics", "scale", "server", "listening"]
MODELS = ["ablation", "language_models", "embeddings {}", "embeddings_lm"]
MODELS += ["embeddings_bilingual {}", "embeddings_spotter {}"]

if __name__ == "__main__":
    if sys.argv[1:] not in ([], ["models"]):
        sys.exit(__doc__)
    failed = []
    with tempfile.TemporaryDirectory() as vectors:
        for job in MODELS if sys.argv[1:] else SPEED:
            name, *arguments = (word.format(vectors) for word in job.split())
            print(f"## {name}\n", flush=True)
            script = Path(__file__).with_name(f"{name}.py")
            if subprocess.run([sys.executable, script, *arguments]).returncode:
                failed.append(name)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
