"""`dragoman translate`, and the line-by-line translation of its standard input."""

import io
import sys
from concurrent.futures import ThreadPoolExecutor
from copy import replace
from itertools import pairwise

import pytest
from cli_driver import spawn_cli
from hypothesis import given, settings
from hypothesis import strategies as st

from dragoman import assets
from dragoman.core.common.errors import DragomanError
from dragoman.core.inference import line_reader
from dragoman.core.inference.line_reader import LineBatch, LineReader
from dragoman.core.inference.resources.corrections import save_correction
from dragoman.core.inference.stream_translation import LineStreamTranslator
from dragoman.core.inference.translator import Translator
from dragoman.core.models.serialization import load_model, save_model

WRAPPED_TEXT = "I think that my brother wants to go to the\nstation with his friends tomorrow.\n"
LINES = ["Thank you.", "```", "the cat", "", "the dog", "```", "Go away.", "~~~py", "the end"]
LINES += ["~~~", "<pre>", "the house", "</pre>", "Best regards,", "Mark", "I am tired."]


@pytest.fixture(scope="module")
def translator():
    return Translator(load_model())


@pytest.fixture
def translate_stdin(run_cli, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(text, *arguments, encoding="utf-8"):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode(encoding))))
        monkeypatch.setattr(line_reader, "_BATCH_TIMEOUT_SECONDS", 10)
        return run_cli("translate", *arguments)

    return run


def test_a_pipe_is_answered_line_by_line_in_utf_8_whatever_the_locale(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    outputs = []
    with ThreadPoolExecutor() as executor, spawn_cli("translate") as process:
        try:
            for line in ["I am tired. 😀", "", "```", "Thank you.", "```", "Thank you."]:
                print(line, file=process.stdin, flush=True)
                outputs.append(executor.submit(process.stdout.readline).result(timeout=90))
        finally:
            remaining_output = process.communicate()
    assert ("fatigué" in outputs[0], outputs[0][-2:]) == (True, "😀\n")
    assert outputs[1:5] == ["\n", "```\n", "Thank you.\n", "```\n"]
    assert "merci" in outputs[5].lower()
    assert (process.returncode, remaining_output) == (0, ("", ""))


@settings(max_examples=12)
@given(st.sets(st.integers(1, len(LINES) - 1)))
def test_output_does_not_depend_on_batch_boundaries(translator, boundaries):
    stream = LineStreamTranslator(translator, join_lines=False)
    output = "".join(
        stream.translate_batch(LineBatch("\n".join(LINES[start:end]) + "\n", end == len(LINES)))
        for start, end in pairwise([0, *sorted(boundaries), len(LINES)])
    )
    assert output == translator.translate(["\n".join(LINES) + "\n"], join_lines=False)[0].text


@pytest.mark.parametrize(
    ("encoding", "declared_encoding"),
    [("utf-8", None), ("utf-8-sig", None), ("utf-16", None), ("cp1252", None), ("utf-16",) * 2],
)
@pytest.mark.parametrize("read_size", [1, 1000])
def test_lines_are_decoded_whatever_the_read_size(encoding, declared_encoding, read_size):
    line = "Le café était très chaud, et ça a gâché la journée de François."
    stream = io.BytesIO(f"{line}\r\n\r\nEnd".encode(encoding))
    batches = LineReader(lambda size: stream.read(read_size), declared_encoding)
    assert "".join(batch.text for batch in batches) == f"{line}\n\nEnd\n"


def test_undecodable_or_endless_input_is_refused(monkeypatch):
    with pytest.raises(DragomanError, match="not utf-8 text"):
        list(LineReader(io.BytesIO(b"caf\xe9\n").read, "utf-8"))
    monkeypatch.setattr(line_reader, "MAX_LINE_LENGTH", 1000)
    with pytest.raises(DragomanError, match="no line break"):
        list(LineReader(io.BytesIO(b"x" * 2_000_000).read))


def test_waiting_lines_are_joined_unless_per_line(translate_stdin, translator):
    _, joined, _ = translate_stdin(WRAPPED_TEXT)
    _, separate, _ = translate_stdin(WRAPPED_TEXT, "--per-line")
    assert joined.count("\n") == 2
    assert joined.split() == translator.translate([" ".join(WRAPPED_TEXT.split())])[0].text.split()
    assert separate.splitlines() == [
        r.text for r in translator.translate(WRAPPED_TEXT.splitlines())
    ]


def test_only_the_given_memories_and_glossaries_apply(translate_stdin, tmp_path):
    save_correction(("en", "fr"), "I won.", "Sauvegardé.")
    (tmp_path / "terms.csv").write_text("French,English\nmatou,cat\nAcme,Acme\n")
    (tmp_path / "old.tsv").write_text("I lost.\tAncien.\nGo.\tFile.\n")
    (tmp_path / "new.tsv").write_text("I lost.\tBattu.\n")
    arguments = "--glossary terms.csv --memory old.tsv --memory new.tsv --out out.txt".split()
    status, output, _ = translate_stdin("I lost.\nGo.\nI won.\nI see a cat.\n", *arguments)
    lines = (tmp_path / "out.txt").read_text("utf-8").splitlines()
    assert (status, output, lines[:2]) == (0, "", ["Battu.", "File."])
    assert ("gagné" in lines[2], "matou" in lines[3]) == (True, True)


def test_a_file_goes_to_standard_output_or_to_a_path(translate_stdin, tmp_path):
    (tmp_path / "in.txt").write_text("I am tired.\n", "utf-16-le")
    arguments = "in.txt --encoding utf-16-le --languages English fr --precision float32".split()
    status, output, errors = translate_stdin("", *arguments)
    assert (status, "fatigué" in output, errors) == (0, True, "")
    assert translate_stdin("", *arguments, "--out", "out.txt") == (0, "", "")
    assert (tmp_path / "out.txt").read_text("utf-8") == output


def test_languages_select_a_pivot_route(translate_stdin, home, fake_hub):
    model = load_model()
    for languages in [("fr", "en"), ("en", "de")]:
        relabelled = replace(model, metadata=replace(model.metadata, languages=languages))
        save_model(relabelled, home / "models" / f"{'-'.join(languages)}.dragoman")
    status, output, errors = translate_stdin("- 12 345\n", "--languages", "fr", "de")
    assert (status, output[:4], fake_hub.requests) == (0, "- 12", [])
    assert "French → English → German" in errors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.txt", "missing.txt"),
        ("in.txt --model missing.dragoman", "missing.dragoman"),
        ("in.txt --decoder pretrained", "no pretrained decoder"),
        ("in.txt --languages en de", "dragoman models install --languages en de"),
        ("in.txt --languages en de --model BUNDLED", "not English → German"),
        ("in.txt --beam 0", "--beam"),
        ("in.txt --beam 99", "1 and 32"),
        ("in.txt --encoding base64", "not a text encoding"),
        ("in.txt --memory missing.tmx", "missing.tmx"),
        ("in.txt --out in.txt --overwrite", "input"),
        ("in.txt --glossary terms.tsv --out terms.tsv --overwrite", "input"),
        ("--out in.txt --overwrite", "input"),
        ("--out terms.tsv", "--overwrite"),
    ],
)
def test_an_error_is_one_line_and_changes_no_file(
    run_cli, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    contents = {"in.txt": "Hello.", "terms.tsv": "cat\tmatou"}
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
    arguments = [assets.BUNDLED_MODEL if a == "BUNDLED" else a for a in arguments.split()]
    with (tmp_path / "in.txt").open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        status, output, errors = run_cli("translate", *arguments)
    assert (status != 0, output, errors.count("\n")) == (True, "", 1)
    assert message in errors
    assert {name: (tmp_path / name).read_text() for name in contents} == contents
