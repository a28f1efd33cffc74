"""Any Hugging Face causal language model, from a local folder. Needs the `transformers` extra."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ...pipeline.compiled import Doubles
from ...pipeline.errors import ModelError, require

_TOKENS_AT_ONCE = 1024  # the logits of a batch take this many times the vocabulary's size
_USUAL_WINDOW = 1024


class CausalModel:
    def __init__(self, folder: Path) -> None:
        self._torch = require("torch", "transformers")
        transformers = require("transformers", "transformers")
        # Neither the folder's own code nor a pickle is ever run.
        safely = {"local_files_only": True, "trust_remote_code": False}
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safely)
            self._model = transformers.AutoModelForCausalLM.from_pretrained(
                folder, use_safetensors=True, dtype=self._torch.float32, **safely
            ).eval()
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise ModelError(f"{folder}: not a causal LM in safetensors ({cause})") from error
        start, self._end = self._tokenizer.bos_token_id, self._tokenizer.eos_token_id
        if self._end is None:
            raise ModelError(f"{folder}: the tokenizer has no end-of-text token")
        self._start = self._end if start is None else start
        window = getattr(self._model.config, "max_position_embeddings", _USUAL_WINDOW)
        self._window = min(window, _TOKENS_AT_ONCE)

    def score(self, sentences: Sequence[str]) -> Doubles:
        """A sentence longer than the model's window is scored window by window."""
        windows = [
            (number, window)
            for number, sentence in enumerate(sentences)
            for window in self._windows(sentence)
        ]
        windows.sort(key=lambda each: len(each[1]))
        scores = np.zeros(len(sentences))
        while windows:
            count = max(1, _TOKENS_AT_ONCE // len(windows[-1][1]))
            owners, batch = zip(*windows[-count:], strict=True)
            del windows[-count:]
            np.add.at(scores, list(owners), self._score_ids(batch))
        return scores

    def _windows(self, sentence: str) -> Iterator[list[int]]:
        ids = [self._start, *self._tokenizer.encode(sentence, add_special_tokens=False), self._end]
        return (ids[at : at + self._window + 1] for at in range(0, len(ids) - 1, self._window))

    def _score_ids(self, batch: Sequence[list[int]]) -> Doubles:
        torch, longest = self._torch, max(map(len, batch))
        # Padding comes last, where a causal model's earlier positions cannot see it.
        ids = torch.tensor([each + [self._end] * (longest - len(each)) for each in batch])
        real = torch.arange(1, longest) < torch.tensor(list(map(len, batch)))[:, None]
        with torch.inference_mode():
            logits = self._model(ids[:, :-1], attention_mask=real.long()).logits
            chosen = logits.gather(2, ids[:, 1:, None])[..., 0] - logits.logsumexp(dim=2)
        return np.asarray((chosen * real).sum(dim=1).numpy(), np.float64)
