"""Sentence encoders from the model hub: teachers in training, and a peer in the benchmarks."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import normalize

MULTILINGUAL = "paraphrase-multilingual-MiniLM-L12-v2"
_BATCH = 32
# Far more than the tokens kept, and spares the tokeniser the rest of a long story.
_CHARACTERS = 2000


def encode(
    texts: Sequence[str], name: str, tokens: int, *, int8: bool = False
) -> NDArray[np.float32]:
    """A unit vector for the start of each text. The model is downloaded on first use."""
    try:
        import torch
        from transformers import AutoModel, AutoTokenizer
    except ImportError:
        raise SystemExit("A sentence encoder needs `pip install -e '.[bench]'`") from None

    path = f"sentence-transformers/{name}"
    tokeniser = AutoTokenizer.from_pretrained(path)
    model = AutoModel.from_pretrained(path, dtype=torch.float32 if int8 else torch.bfloat16).eval()
    if int8:
        model = torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear}, inplace=True)
    starts = [text[:_CHARACTERS] for text in texts]
    ids = tokeniser(starts, truncation=True, max_length=tokens)["input_ids"]
    # Texts of like length share a batch, so that little of it is padding.
    order = np.argsort([len(text) for text in ids], kind="stable")
    vectors = np.empty((len(texts), model.config.hidden_size), np.float32)
    for rows in np.split(order, range(_BATCH, len(order), _BATCH)):
        batch = tokeniser.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="pt")
        with torch.inference_mode():
            states = model(**batch).last_hidden_state.float() * batch["attention_mask"][..., None]
        vectors[rows] = normalize(states.sum(1).numpy())
    return vectors
