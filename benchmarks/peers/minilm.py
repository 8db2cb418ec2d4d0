"""The neural peer: a multilingual sentence encoder, on the start of each story."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TOKENS = 128
_BATCH = 16
# Far more than the tokens kept, and spares the tokeniser the rest of a long story.
_CHARACTERS = 2000


def encode(texts: Sequence[str]) -> NDArray[np.float32]:
    """A unit vector a text. The model is downloaded on first use, and its weights cut to int8."""
    try:
        import torch
        from transformers import AutoModel, AutoTokenizer
    except ImportError:
        raise SystemExit("MiniLM needs `pip install -e '.[bench]'`; or pass --no-peers") from None

    tokeniser = AutoTokenizer.from_pretrained(MODEL)
    model = torch.ao.quantization.quantize_dynamic(
        AutoModel.from_pretrained(MODEL).eval(), {torch.nn.Linear}, inplace=True
    )
    vectors = np.empty((len(texts), model.config.hidden_size), np.float32)
    # Texts of like length share a batch, so that little of it is padding.
    order = np.argsort([len(text) for text in texts], kind="stable")
    for start in range(0, len(texts), _BATCH):
        rows = order[start : start + _BATCH]
        starts = [texts[row][:_CHARACTERS] for row in rows]
        batch = tokeniser(
            starts, padding=True, truncation=True, max_length=TOKENS, return_tensors="pt"
        )
        with torch.inference_mode():
            tokens = model(**batch).last_hidden_state * batch["attention_mask"][..., None]
            vectors[rows] = torch.nn.functional.normalize(tokens.sum(1)).numpy()
    return vectors
