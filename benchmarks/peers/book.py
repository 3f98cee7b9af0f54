"""Seconds that the book's `train_seq2seq` takes: book.py FRA_ENG_ZIP"""

import contextlib
import json
import sys
import time
import zipfile
from unittest.mock import MagicMock

import torch
from torch import nn

for module_name in ("torchvision", "IPython", "matplotlib", "matplotlib_inline"):
    sys.modules[module_name] = MagicMock()

from d2l import torch as d2l  # noqa: E402


class Decoder(d2l.Decoder):
    """The package lacks the decoder, so this follows the chapter's description."""

    def __init__(self, vocab_size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocab_size, 32)
        self.rnn = nn.GRU(64, 32, 2, dropout=0.1)
        self.output = nn.Linear(32, vocab_size)

    def init_state(self, encoded, *_):
        return encoded[1]

    def forward(self, tokens, state):
        x = self.embedding(tokens.T)
        states, state = self.rnn(torch.cat([x, state[-1].expand_as(x)], dim=2), state)
        return self.output(states).transpose(0, 1), state


with zipfile.ZipFile(sys.argv[1]) as archive:
    member = next(n for n in archive.namelist() if n.endswith("fra.txt") and "__MACOSX" not in n)
    text = archive.read(member).decode()[:100_000]
d2l.read_data_nmt = lambda: text
d2l.Animator = MagicMock()
batches, source, target = d2l.load_data_nmt(64, 10)
network = d2l.EncoderDecoder(d2l.Seq2SeqEncoder(len(source), 32, 32, 2, 0.1), Decoder(len(target)))
start_time = time.perf_counter()
with contextlib.redirect_stdout(sys.stderr):
    d2l.train_seq2seq(network, batches, 0.005, 300, target, torch.device("cpu"))
print(json.dumps({"seconds": time.perf_counter() - start_time}))
