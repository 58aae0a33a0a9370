"""The parameters that choose the text encoder."""

from __future__ import annotations

from ufa.algorithms.support.dialogs import parameters as p
from ufa.core.i18n import tr
from ufa.models.text_encoders import BUILT_IN, HUB_ENCODERS


def text_encoder() -> list[p.Parameter]:
    sizes = {name: model.megabytes for name, model in HUB_ENCODERS.items()}
    return [
        p.choice(
            "TEXT_ENCODER",
            tr(
                "Text encoder (multilingual downloads {multilingual} MB, chinese {chinese} MB)",
                **sizes,
            ),
            tr(
                "builtin: counts pieces of words, in any language; it is quick and works offline. "
                "multilingual: a BERT network that knows the meaning of about 50 languages, so "
                "that Chinese and English posts can be mixed. chinese: BERT-Base, as in the ASOE "
                "paper. A network is downloaded from the model hub on its first use."
            ),
            [BUILT_IN, *HUB_ENCODERS],
            BUILT_IN,
        ),
        *p.advanced(
            p.path(
                "TEXT_ENCODER_FOLDER",
                tr("Text encoder's folder"),
                tr(
                    "Any BERT-family network, with its config.json, model.safetensors and "
                    "tokenizer. It replaces the choice of encoder, and nothing is downloaded."
                ),
                folder=True,
            )
        ),
    ]
