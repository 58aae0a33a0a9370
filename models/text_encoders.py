"""The text encoders that can be chosen. Dialogs import this, so it imports nothing slow."""

from ufa.models.hub import HubModel

_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")

# Words and pieces of words, counted. It needs no download and no torch.
BUILT_IN = "builtin"
HUB_ENCODERS = {
    "multilingual": HubModel(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        _FILES,
        480,
    ),
    "chinese": HubModel(
        "google-bert/bert-base-chinese", "8f23c25b06e129b6c986331a13d8d025a92cf0ea", _FILES, 412
    ),
}
