"""Fuzzy matching: an inverted index proposes candidates, and RapidFuzz scores them."""

import heapq
import json
import re
import sqlite3
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple
from zlib import crc32

import regex
lazy from rapidfuzz.distance import Indel

from dragoman.core.inference.resources.matching_text import TOKEN
from dragoman.core.text.unicode import fold_case_and_quotes

MIN_SIMILARITY = 0.7

# These three bound the cost of a query, whatever the size of the memory.
_MAX_FEATURE_COUNT = 40
_MAX_POSTING_COUNT = 150
_MAX_CANDIDATE_COUNT = 100
_MAX_SHORT_WORD_COUNT = 7
_ASCII_WORD = re.compile(r"\w+")  # Several times faster than TOKEN.
_DIFF_TOKEN = regex.compile(rf"{TOKEN.pattern}|\s+", regex.V1)


class DiffChunk(NamedTuple):
    """A run of text that is in both sentences, only in the stored one, or only in the typed one."""

    operation: Literal["equal", "delete", "insert"]
    text: str


@dataclass(frozen=True)
class CloseMatch:
    source: str
    target: str
    memory_name: str
    similarity: float  # From `MIN_SIMILARITY` to 1.
    differences: tuple[DiffChunk, ...]  # Transforms `source` into the typed text.


def extract_features(lookup_key: str) -> list[str]:
    """The index terms of a sentence. Changing them requires a schema migration.

    They are its word bigrams. A short sentence has only frequent bigrams, so it also gets its
    deletion neighbourhood, which it shares with every sentence that differs in one word.
    """
    folded = fold_case_and_quotes(lookup_key)
    if folded.isascii():
        words = _ASCII_WORD.findall(folded)
    else:
        words = [token for token in TOKEN.findall(folded) if token[0].isalnum()]
    features = [f"{first} {second}" for first, second in pairwise(["^", *words, "$"])]
    if len(words) <= _MAX_SHORT_WORD_COUNT:
        features += ("|".join(words[:i] + words[i + 1 :]) for i in range(len(words) + 1))
    return [f"{crc32(feature.encode(errors='replace')):x}" for feature in features]


def find_candidate_ids(connection: sqlite3.Connection, lookup_key: str) -> list[int]:
    """The ids of the pairs that share the most features with `lookup_key`, rare ones above all."""
    features = list(dict.fromkeys(extract_features(lookup_key)))
    scores = defaultdict[int, float](float)
    for feature in features[:: -(-len(features) // _MAX_FEATURE_COUNT)]:
        [(postings,)] = connection.execute(
            """SELECT json_group_array(rowid) FROM
               (SELECT rowid FROM pair_features(?) ORDER BY rowid DESC LIMIT ?)""",
            (feature, _MAX_POSTING_COUNT),
        )
        pair_ids = json.loads(postings)
        weight = (len(pair_ids) + 10) ** -0.5
        for pair_id in pair_ids:
            scores[pair_id] += weight
    return heapq.nlargest(_MAX_CANDIDATE_COUNT, scores, key=scores.__getitem__)


def compute_similarity(first_key: str, second_key: str) -> float:
    """The normalized character similarity, or 0 if it is below `MIN_SIMILARITY`."""
    return Indel.normalized_similarity(
        first_key, second_key, processor=str.lower, score_cutoff=MIN_SIMILARITY
    )


def compute_differences(stored_text: str, typed_text: str) -> tuple[DiffChunk, ...]:
    """A word-level diff, in which each changed region is a deletion and then an insertion."""
    stored, typed = _DIFF_TOKEN.findall(stored_text), _DIFF_TOKEN.findall(typed_text)
    chunks = []
    stored_index = typed_index = 0
    for block in Indel.editops(stored, typed).as_matching_blocks():
        equal_text = "".join(stored[block.a : block.a + block.size])
        if equal_text.isspace():  # A shared space does not divide a changed phrase.
            continue
        chunks += [
            DiffChunk("delete", "".join(stored[stored_index : block.a])),
            DiffChunk("insert", "".join(typed[typed_index : block.b])),
            DiffChunk("equal", equal_text),
        ]
        stored_index, typed_index = block.a + block.size, block.b + block.size
    return tuple(chunk for chunk in chunks if chunk.text)
