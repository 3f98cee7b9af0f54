"""Times CTranslate2 in int8 on a job that translation.py wrote: ctranslate2_peer.py JOB_JSON

It receives and returns token ids, so its times include no text processing. It runs each thread
setting and reports the fastest.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import ctranslate2
import numpy as np
import safetensors.numpy
from ctranslate2.specs import Activation, TransformerSpec

BATCH_TOKEN_COUNT = 2_048


def convert_t5(job: dict, output_directory: str) -> list[str]:
    """Like each converter, returns the vocabulary."""
    ctranslate2.converters.TransformersConverter(job["path"]).convert(output_directory, force=True)
    return json.loads(Path(output_directory, "shared_vocabulary.json").read_text("utf-8"))


def convert_dragoman(job: dict, output_directory: str) -> list[str]:
    """Converts a pre-norm Transformer's weights, which are under their stored names."""
    weights, config = safetensors.numpy.load_file(job["path"]), job["config"]

    def set_norm(spec, name):
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def set_block(spec, layer, norm_name, *linear_names):
        set_norm(spec.layer_norm, f"{layer}.{norm_name}")
        for linear, name in zip(list_linear_specs(spec), linear_names, strict=True):
            linear.weight = weights[f"{layer}.{name}.weight"]

    spec = TransformerSpec.from_config((config["encoders"], config["decoders"]), config["heads"])
    for side in ("encoder", "decoder"):
        stack = getattr(spec, side)
        stack.position_encodings.encodings = weights["sinusoids"]
        set_norm(stack.layer_norm, f"{side}_norm")
        for index, layer in enumerate(stack.layer):
            name = f"{side}.{index}"
            set_block(layer.self_attention, name, "own_norm", "own_heads", "own_output")
            set_block(layer.ffn, name, "feed_norm", "expand", "contract")
            if side == "decoder":
                linear_names = "cross_queries", "cross_keys_values", "cross_output"
                set_block(layer.attention, name, "cross_norm", *linear_names)
    return save_spec(spec, weights["embedding.weight"], output_directory)


def create_random_marian(job: dict, output_directory: str) -> list[str]:
    config, generator = job["config"], np.random.default_rng(0)
    size, hidden_size = config["d_model"], config["encoder_ffn_dim"]

    def draw(*shape):
        return 0.04 * generator.standard_normal(shape, np.float32)

    def set_block(spec, *shapes):
        spec.layer_norm.gamma, spec.layer_norm.beta = 1 + draw(size), draw(size)
        for linear, shape in zip(list_linear_specs(spec), shapes, strict=True):
            linear.weight, linear.bias = draw(*shape), draw(shape[0])

    spec = TransformerSpec.from_config(
        (config["encoder_layers"], config["decoder_layers"]),
        config["encoder_attention_heads"],
        pre_norm=False,
        activation=Activation.SWISH,
    )
    for layer in (*spec.encoder.layer, *spec.decoder.layer):
        set_block(layer.self_attention, (3 * size, size), (size, size))
        set_block(layer.ffn, (hidden_size, size), (size, hidden_size))
    for layer in spec.decoder.layer:
        set_block(layer.attention, (size, size), (2 * size, size), (size, size))
    spec.decoder.projection.bias = draw(config["vocab_size"])
    return save_spec(spec, draw(config["vocab_size"], size), output_directory)


def list_linear_specs(block) -> list:
    return block.linear if hasattr(block, "linear") else [block.linear_0, block.linear_1]


def save_spec(spec: TransformerSpec, embedding: np.ndarray, output_directory: str) -> list[str]:
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = embedding
    spec.decoder.projection.weight = embedding
    vocabulary = ["<unk>", "<s>", "</s>", *map(str, range(3, len(embedding)))]
    spec.register_source_vocabulary(vocabulary)
    spec.register_target_vocabulary(vocabulary)
    spec.validate()
    spec.optimize()
    spec.save(output_directory)
    return vocabulary


def measure_speed(job: dict, model_directory: str, vocabulary: list[str]) -> dict:
    sources = [[vocabulary[token] for token in ids] for ids in job["source_ids"]]
    token_ids = {token: index for index, token in enumerate(vocabulary)}

    def time_translation(translator, batch):
        start_time = time.perf_counter()
        results = translator.translate_batch(
            batch,
            beam_size=job["beam_size"],
            max_batch_size=BATCH_TOKEN_COUNT // job["beam_size"],
            batch_type="tokens",
            min_decoding_length=job["forced_length"] or 1,
            max_decoding_length=job["forced_length"] or 3 * max(map(len, batch)) + 10,
        )
        return time.perf_counter() - start_time, results

    measurements = []
    for inter_threads, intra_threads in (job["thread_count"], 1), (1, job["thread_count"]):
        translator = ctranslate2.Translator(
            model_directory,
            compute_type="int8",
            inter_threads=inter_threads,
            intra_threads=intra_threads,
        )
        time_translation(translator, sources[:1])
        if job["one_at_a_time"]:
            timings = [time_translation(translator, [source]) for source in sources]
            seconds = sum(seconds for seconds, _ in timings)
            results = [result for _, [result] in timings]
        else:
            seconds, results = time_translation(translator, sources)
        output_ids = [[token_ids[token] for token in result.hypotheses[0]] for result in results]
        measurements.append({"seconds": seconds, "output_ids": output_ids})
    return min(measurements, key=lambda measurement: measurement["seconds"])


CONVERTERS = {"t5": convert_t5, "dragoman": convert_dragoman, "marian": create_random_marian}

if __name__ == "__main__":
    job = json.loads(Path(sys.argv[1]).read_text("utf-8"))
    with tempfile.TemporaryDirectory() as directory:
        vocabulary = CONVERTERS[job["family"]](job, directory)
        print(json.dumps(measure_speed(job, directory, vocabulary)))
