"""Every benchmark in turn, as Markdown tables: python benchmarks/run.py [speed]

`speed` runs only those that time a feature through its interfaces or beside its peer (about 45
minutes); the rest, which train models, take two hours more. Leave the machine idle meanwhile.
It needs all the extras, Kaldi, flite, and: pip install --pre python-crfsuite ko-pron kornorm
"""

import subprocess
import sys
import tempfile
from pathlib import Path

SPEED = ["interfaces", "interfaces cold", "spotting", "rescoring", "formats", "phonetics"]
SPEED += ["scale", "server", "listening"]
TRAINING = ["public_sets", "ablation", "language_models", "embeddings {}", "embeddings_lm"]
TRAINING += ["embeddings_bilingual {}", "embeddings_spotter {}"]

if __name__ == "__main__":
    failed = []
    with tempfile.TemporaryDirectory() as vectors:
        for job in SPEED if sys.argv[1:] == ["speed"] else SPEED + TRAINING:
            name, *arguments = (word.format(vectors) for word in job.split())
            print(f"## {name}\n", flush=True)
            script = Path(__file__).with_name(f"{name}.py")
            if subprocess.run([sys.executable, script, *arguments]).returncode:
                failed.append(name)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
