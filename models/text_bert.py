"""Encoding texts with a network of the BERT family."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from transformers import AutoModel, AutoTokenizer

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.progress import Progress
from ufa.core.text.vectors import UnitTexts, UnitVectors, pooled
from ufa.models.weights import device

# A longer text is encoded in windows of this many tokens and two marks, so none of it is lost.
WINDOW = 126
TOKENS_PER_BATCH = 2048


class BertEncoder:
    def __init__(self, folder: Path) -> None:
        try:
            # The folder is local: the revision was pinned when it was fetched.
            self._tokenizer = AutoTokenizer.from_pretrained(  # nosec B615
                folder, local_files_only=True, trust_remote_code=False
            )
            network = AutoModel.from_pretrained(  # nosec B615
                folder, local_files_only=True, trust_remote_code=False, use_safetensors=True
            )
            # Without its files a tokenizer still loads, and reads every word as unknown.
            if len(self._tokenizer) < network.config.vocab_size / 2:
                raise ValueError("no vocabulary")
            if self._tokenizer.cls_token_id is None:
                raise ValueError("not of the BERT family")
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            raise UfaError(
                tr(
                    "{folder} holds no complete text encoder. Set TEXT_ENCODER_FOLDER to a folder "
                    "with config.json, model.safetensors and the tokenizer's files.",
                    folder=folder,
                )
            ) from error
        self._network = network.float().to(device()).eval()
        self._width: int = network.config.hidden_size

    def encode(self, texts: Sequence[str], progress: Progress) -> np.ndarray:
        """(text, value): the mean of each text's token vectors, scaled to length 1."""
        # Cut here, since some releases of the tokenizer lose the windows after the first.
        tokens = self._tokenizer(list(texts), add_special_tokens=False, verbose=False)["input_ids"]
        cuts = [
            (row, at) for row, ids in enumerate(tokens) for at in range(0, len(ids) or 1, WINDOW)
        ]
        first, last = self._tokenizer.cls_token_id, self._tokenizer.sep_token_id
        windows = [[first, *tokens[row][at : at + WINDOW], last] for row, at in cuts]
        owner = np.array([row for row, _ in cuts])
        sums = np.zeros((len(texts), self._width), np.float32)
        with torch.inference_mode():
            for rows in progress.over(list(_batches(windows))):
                batch = torch.tensor([windows[row] for row in rows], device=device())
                states = self._network(input_ids=batch).last_hidden_state
                np.add.at(sums, owner[rows], states.sum(dim=1).cpu().numpy())
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def _batches(windows: list[list[int]]) -> Iterator[np.ndarray]:
    """Rows of windows that have one length, so that no work goes into padding."""
    lengths = np.array([len(window) for window in windows])
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        yield from np.array_split(rows, (len(rows) * length - 1) // TOKENS_PER_BATCH + 1)


def unit_vectors(texts: UnitTexts, folder: str, progress: Progress) -> UnitVectors:
    return pooled(texts, BertEncoder(Path(folder)).encode, progress)
