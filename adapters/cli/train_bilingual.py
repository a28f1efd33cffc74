"""`malgil train bilingual`."""

import logging
import math
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ...pipeline.errors import InputError
from ...pipeline.storage import check_model_output
from ...plugins.embeddings.mapping import Mapping, extend, seed_lexicon
from ...plugins.embeddings.parallel import read_pairs
from ...plugins.embeddings.shuffle import REPEAT, train_shuffled
from ...plugins.embeddings.skipgram import SkipGram
from ...plugins.embeddings.store import BILINGUAL, load_monolingual, save_vectors

log = logging.getLogger(__name__)


def train_bilingual(
    pairs: list[str],
    /,
    *,
    output: Path,
    source_vectors: Path | None = None,
    target_vectors: Path | None = None,
    mapping: Mapping = "ridge",
    penalty: float = 1.0,
    repeat: float = REPEAT,
    segment: bool = True,
    skipgram: Annotated[SkipGram | None, Parameter(name="*")] = None,
    encoding: str = "utf-8",
) -> None:
    """Train vectors that put two languages in one space, from translated sentences.

    Example: `malgil train bilingual it-en.tsv --target-vectors en-vectors --output it-en`

    Parameters
    ----------
    pairs
        One TSV or CSV file of source and target; or two files aligned by line; or two .srt files.
    output
        The folder to write.
    source_vectors
        Vectors of the first language from more text, whose words are mapped into the space.
    target_vectors
        The same for the second language.
    mapping
        ridge maps each language into the pairs' space. single and orthogonal map the source
        vectors into the target vectors' space.
    penalty
        The weight of the L2 penalty in ridge and single.
    repeat
        The share of words that the shuffle says twice. The paper has 0.
    segment
        Cut Korean words into stem and ending.
    encoding
        Encoding of the pairs, such as cp949.
    """
    if not 0 < penalty < math.inf:
        raise InputError(f"--penalty {penalty}: must be above 0")
    if not 0 <= repeat <= 1:
        raise InputError(f"--repeat {repeat}: must be from 0 to 1")
    if mapping != "ridge" and not (source_vectors or target_vectors):
        raise InputError(f"--mapping {mapping} needs --source-vectors or --target-vectors")
    check_model_output(output, BILINGUAL)
    source = load_monolingual(source_vectors, "source") if source_vectors else None
    target = load_monolingual(target_vectors, "target") if target_vectors else None
    name, settings = " and ".join(pairs), skipgram or SkipGram()
    vectors = train_shuffled(read_pairs(pairs, encoding), name, settings, segment, repeat)
    if source or target:
        seeds = seed_lexicon(vectors)
        log.info("the seed lexicon has %d pairs", len(seeds))
        vectors = extend(vectors, source, target, seeds, mapping, penalty)
    save_vectors(vectors, output)
    log.info("%s: %d and %d words", output, len(vectors.source.words), len(vectors.target.words))
