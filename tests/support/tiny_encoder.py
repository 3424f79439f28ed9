"""A static encoder that tests can build without the network. It knows the simulated reviews' words, and letters."""

import string

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from nextstop.synthetic.reviews import THEMES

MEANINGS = (
    *THEMES,
    ("awful", "terrible", "dreadful", "disappointing", "poor"),
    ("wonderful", "loved", "superb", "best", "good", "enjoyed", "pleasant"),
    ("park", "parks", "garden", "gardens", "jardim"),
    ("museum", "museums", "gallery", "museu"),
    ("cafe", "coffee", "espresso"),
    ("church", "cathedral", "igreja"),
)


def write_tiny_encoder(folder, seed=0, dimensions=48):
    """Words of one meaning get nearly the same vector. Any other word is spelt out in faint letters."""
    rng = np.random.default_rng(seed)
    vectors = {"[UNK]": np.zeros(dimensions)}
    for letter in string.ascii_lowercase + string.digits:
        vectors |= {piece: 0.03 * rng.normal(size=dimensions) for piece in (letter, f"##{letter}")}
    for words in MEANINGS:
        meaning = rng.normal(size=dimensions)
        vectors |= {word: meaning + 0.3 * rng.normal(size=dimensions) for word in words}
    tokenizer = Tokenizer(models.WordPiece({piece: index for index, piece in enumerate(vectors)}))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    folder.mkdir(parents=True)
    tokenizer.save(folder / "tokenizer.json")
    save_file({"embeddings": np.array(list(vectors.values()), np.float32)}, folder / "model.safetensors")
    return folder
