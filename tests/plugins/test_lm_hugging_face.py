import pytest

from malgil.pipeline.errors import ModelError
from malgil.plugins.lm.loading import load_lm


def test_a_causal_model_scores_as_its_own_loss_does(tmp_path):
    transformers = pytest.importorskip("transformers")
    import tokenizers
    import torch

    ids = {word: number for number, word in enumerate(["<end>", "go", "home", "now"])}
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel(ids, "<end>"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="<end>")
    tokenizer.save_pretrained(tmp_path)
    torch.manual_seed(0)
    sizes = {"vocab_size": 4, "n_positions": 8, "n_embd": 8, "n_layer": 1, "n_head": 1}
    config = transformers.GPT2Config(**sizes, initializer_range=0.5, bos_token_id=0, eos_token_id=0)
    network = transformers.GPT2LMHeadModel(config).eval()
    network.save_pretrained(tmp_path)

    def own_score(sentence):
        tokens = torch.tensor([[0, *map(ids.get, sentence.split()), 0]])
        return -network(tokens, labels=tokens).loss.item() * (tokens.shape[1] - 1)

    sentences = ["go home now", "", "now go", "home"]
    *scores, past_the_window = load_lm(tmp_path).score([*sentences, "go home " * 20])
    assert scores == pytest.approx(list(map(own_score, sentences)), abs=1e-4)
    assert past_the_window < min(scores)

    (tmp_path / "model.safetensors").unlink()
    with pytest.raises(ModelError, match="safetensors"):
        load_lm(tmp_path).score(["go"])
