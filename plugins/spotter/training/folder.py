"""A user's spotter: a folder with its pipeline, its weights and the values that it was shown."""

import logging
import os
import re
import shutil
import uuid
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import yaml

from ....pipeline.config import PIPELINE_FILE, Config, Entry, shipped_names
from ....pipeline.errors import InputError
from ....pipeline.files import atomic_file
from ....pipeline.frame import Place
from ....pipeline.place_list import MAX_NAME_CHARACTERS, write_places
from ....pipeline.tokens import Unit
from ..examples import Example
from .domain import Domain
from .merging import merged
from .recipe import Recipe
from .trainer import train_spotter

log = logging.getLogger(__name__)
_RUN_PREFIX = "spotter-"
_RUNS = _RUN_PREFIX + "[0-9a-f]" * 8
_RUN_NAME = re.compile(_RUNS.encode())
_VALUES_FILE = "values.csv"
_UNSPACED = ("ja", "zh", "th", "lo", "km", "my")


@dataclass(frozen=True)
class Setup:
    language: str | None = None
    base: str | None = None
    unit: Unit | None = None
    vectors: Path | None = None
    syntax: bool = False
    variants: int | None = None
    seed: int = 0


def train_folder(
    examples: Sequence[Example], output: Path, setup: Setup, known: Sequence[Place] = ()
) -> None:
    """Train, and switch `output` over to the new model in one step. `known` are more values."""
    if not examples:
        raise InputError("there is no sentence to train on")
    if setup.base and setup.base not in shipped_names():
        raise InputError(f"--base {setup.base}: choose {', '.join(shipped_names())}")
    _check_output(output)
    base = Domain.find(setup.base) if setup.base else None
    config = base.config if base else _bare_config(setup.language or _language_of(examples))
    config = _with_setup(replace(config, path=output / PIPELINE_FILE), setup)
    values = [each for each in (*_values_of(examples), *known) if _can_be_listed(each)]
    recipe = base.recipe if base else Recipe(unlisted=0.1)
    recipe = msgspec.structs.replace(
        recipe,
        variants=recipe.variants if setup.variants is None else setup.variants,
        terms=(*recipe.terms, *sorted({value.kind for value in values if value.kind})),
        seed=setup.seed,
    )
    if base:
        examples = merged(base.examples, examples)

    run = output / f"{_RUN_PREFIX}{uuid.uuid4().hex[:8]}"
    new_folders = [folder for folder in run.parents if not folder.exists()]
    try:
        if places := config.options("places"):
            write_places(values, run / _VALUES_FILE)
            lists = [*places["defaults"], f"{run.name}/{_VALUES_FILE}"]
            config = config.with_options("places", {"defaults": lists})
        config = config.with_options("spot", {"model": run.name})
        unique = {value.name for value in values if value.popularity == 1}
        listed = [*(base.places if base else ()), *known]
        train_spotter(examples, config, recipe, listed, unique).save(run)
        _write_config(config)
    except BaseException:
        shutil.rmtree(run, ignore_errors=True)
        for folder in new_folders:
            with suppress(OSError):
                folder.rmdir()
        raise
    for earlier in set(output.glob(_RUNS)) - {run}:
        shutil.rmtree(earlier, ignore_errors=True)


def _check_output(output: Path) -> None:
    if output.exists() and not output.is_dir():
        raise InputError(f"{output}: is a file; --output names a folder")
    if (output / PIPELINE_FILE).exists() and not any(output.glob(_RUNS)):
        raise InputError(f"{output}: holds a {PIPELINE_FILE} that training did not write")


def _language_of(examples: Sequence[Example]) -> str:
    letters = [each for example in examples[:1000] for each in example.text if each.isalpha()]
    # Kana lie just before the ideographs, and Japanese is handled exactly as Chinese is.
    scripts = {"ko": ("가", "힣"), "zh": ("ぁ", "鿿"), "th": ("ก", "๛")}
    for language, (low, high) in scripts.items():
        if sum(low <= each <= high for each in letters) > 0.3 * len(letters):
            return language
    return "en" if sum(map(str.isascii, letters)) > 0.995 * len(letters) else "und"


def _bare_config(language: str) -> Config:
    """A shipped pipeline of that language less its domain, or else one that works on letters."""
    for config in map(Config.find, shipped_names()):
        if config.language == language:
            parts = {name: entry for name, entry in config.parts.items() if name != "lm"}
            general: dict[str, Entry] = {
                "places": {"use": "places", "defaults": []},
                "spot": {"use": "spot"},
                "dialogue": {
                    "use": "dialogue",
                    "wording": (config.options("dialogue") or {}).get("wording"),
                },
            }
            stages = [
                general.get(entry["use"], entry) for entry in config.without("rescore").stages
            ]
            return replace(config, parts=parts, stages=stages)
    tokenize = {"use": "tokenize", "unit": "character" if language in _UNSPACED else "word"}
    return Config(
        Path(), language, {}, [{"use": "nbest"}, tokenize, {"use": "spot"}, {"use": "dialogue"}]
    )


def _with_setup(config: Config, setup: Setup) -> Config:
    if setup.unit:
        config = config.with_options("tokenize", {"unit": setup.unit})
    if setup.vectors:
        path = os.fspath(setup.vectors.resolve())
        config = config.with_part("vectors", {"use": "vectors", "path": path})
    return config.with_part("syntax", {"use": "kiwi"}) if setup.syntax else config


def _values_of(examples: Sequence[Example]) -> list[Place]:
    """Each value under its commonest spelling and slot, as popular as it is frequent."""
    uses: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for example in examples:
        for slot, value in example.values():
            uses["".join(value.lower().split())].append((value.strip(), slot))
    return [
        Place(*Counter(each).most_common(1)[0][0], popularity=len(each)) for each in uses.values()
    ]


def _can_be_listed(value: Place) -> bool:
    return all(0 < len(name) <= MAX_NAME_CHARACTERS for name in (value.name, *value.aliases))


def _write_config(config: Config) -> None:
    document = {"language": config.language, "parts": config.parts, "stages": config.stages}
    text = yaml.safe_dump(document, allow_unicode=True, sort_keys=False, default_flow_style=None)
    if config.path.exists():
        earlier = config.path.read_bytes()
        if _RUN_NAME.sub(b"", earlier) != _RUN_NAME.sub(b"", text.encode()):
            kept = config.path.with_suffix(f".{zlib.crc32(earlier):08x}.yaml")
            with atomic_file(kept) as stream:
                stream.write(earlier)
            log.warning("the earlier %s differs, and is kept as %s", PIPELINE_FILE, kept)
    with atomic_file(config.path) as stream:
        stream.write(text.encode())
