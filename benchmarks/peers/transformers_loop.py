"""A plain fine-tuning loop: transformers_loop.py MODEL TRAIN_TSV BATCH_SIZE STEP_COUNT"""

import json
import random
import sys
import time
from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

name, pairs_path, batch_size, step_count = *sys.argv[1:3], *map(int, sys.argv[3:])
pairs = [line.split("\t") for line in Path(pairs_path).read_text("utf-8").splitlines()]
tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForSeq2SeqLM.from_pretrained(name)
optimizer = torch.optim.AdamW(model.train().parameters(), lr=3e-4, fused=True)
rng = random.Random(0)


def train_step() -> int:
    """Returns the number of target tokens, without padding."""
    sources, targets = zip(*rng.sample(pairs, batch_size), strict=True)
    prompts = [f"translate English to French: {source}" for source in sources]
    batch = tokenizer(prompts, text_target=list(targets), padding=True, return_tensors="pt")
    is_padding = batch["labels"] == tokenizer.pad_token_id
    batch["labels"][is_padding] = -100
    model(**batch).loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    optimizer.zero_grad()
    return int((~is_padding).sum())


train_step()  # Warm-up.
start_time = time.perf_counter()
token_count = sum(train_step() for _ in range(step_count))
print(json.dumps({"tokens_per_second": token_count / (time.perf_counter() - start_time)}))
