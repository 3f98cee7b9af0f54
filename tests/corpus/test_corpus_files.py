"""Aligned files, archives, limits and the public corpora."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus import limits
from dragoman.core.corpus.corpus import AmbiguousCorpusError, CorpusReadOptions
from dragoman.core.corpus.loader import read_corpus
from dragoman.core.corpus.path_grouping import group_corpus_paths


@pytest.fixture(scope="session")
def read_aligned(write_file):
    return lambda english, french: read_corpus(
        CorpusReadOptions((write_file("news.en", english), write_file("news.fr", french)))
    )


@given(st.lists(st.text("ab\"'\t\f\v\x85\u2028\u2029 ", max_size=6), min_size=1, max_size=6))
def test_special_characters_do_not_shift_alignment(read_aligned, infixes):
    english = "".join(f"{n}{infix}.\r\n" for n, infix in enumerate(infixes))
    corpus = read_aligned(english, "\n".join(map(str, range(len(infixes)))))
    assert [(source[0], target) for source, target in corpus.pairs] == [
        (str(n), str(n)) for n in range(len(infixes))
    ]


def test_stray_carriage_return_does_not_shift_alignment(read_aligned):
    corpus = read_aligned(
        "A\rdoor.\nA key.\nA lock.\n", "Une porte.\r\nUne clé.\r\nUn\rverrou.\r\n"
    )
    assert corpus.pairs == [
        ("A door.", "Une porte."),
        ("A key.", "Une clé."),
        ("A lock.", "Un verrou."),
    ]
    assert read_aligned("One\rTwo\r", "Un\nDeux\n").pairs == [("One", "Un"), ("Two", "Deux")]


@pytest.mark.parametrize(
    ("names", "content"),
    [
        (("legal_en.tmx", "legal_fr.tmx"), "<tmx/>"),
        (("fra.txt", "deu.txt"), "One\tUn\nTwo\tDeux\n"),
        (("first.csv", "second.csv"), "One,Un\nTwo,Deux\n"),
        (("first.gz", "second.gz"), gzip.compress(b"One\tUn\nTwo\tDeux\n")),
    ],
)
def test_two_bilingual_files_are_two_corpora(write_file, names, content):
    paths = tuple(write_file(name, content) for name in names)
    assert group_corpus_paths(paths) == [paths[:1], paths[1:]]
    with pytest.raises(DragomanError, match="is a corpus of its own"):
        read_corpus(CorpusReadOptions(paths))


def test_monolingual_files_are_grouped_by_stem(write_file):
    table = write_file("table.tsv", "One\tUn\n")
    names = "news.en", "talks.en", "news.ts", "talks.fr", "source.txt", "target.txt"
    paths = [write_file(name, "Yes, please.\nNo, thanks.\n") for name in names]
    assert group_corpus_paths([table, *paths]) == [
        (table,),
        (paths[0], paths[2]),
        (paths[1], paths[3]),
        (paths[4], paths[5]),
    ]


def test_version_1_read_options_are_loaded():
    stored = {
        "paths": ["/a.xlsx"],
        "part": "Sheet",
        "columns": [2, 3],
        "languages": None,
        "swap": True,
    }
    read_options = CorpusReadOptions.from_json(stored)
    assert read_options == CorpusReadOptions(
        (Path("/a.xlsx"),), "Sheet", (2, 3), swap_direction=True
    )
    assert read_options.to_json() == stored | {
        "paths": [str(Path("/a.xlsx").absolute())],
        "encoding": None,
    }


@pytest.mark.parametrize(
    "change", [{"paths": []}, {"columns": [0, 1]}, {"swap": "yes"}, {"part": 1}]
)
def test_invalid_stored_read_options_are_rejected(change):
    with pytest.raises(DragomanError, match=f"is damaged.*{next(iter(change))}"):
        CorpusReadOptions.from_json({"paths": ["a.tsv"]} | change)


def test_aligned_files_skip_blank_lines_together(read_aligned):
    corpus = read_aligned("One\n\nThree\n\n", "Un\nDeux\nTrois")
    assert (corpus.pairs, corpus.languages) == ([("One", "Un"), ("Three", "Trois")], ("en", "fr"))
    assert corpus.skipped == {"one side is empty": [2], "empty": [4]}


def test_unequal_line_counts_are_reported(read_aligned):
    with pytest.raises(DragomanError, match=r"news.en has 3 lines and news.fr has 2"):
        read_aligned("One\nTwo\nThree\n", "Un\nDeux\n")


@pytest.mark.parametrize(
    "names",
    [
        ("news_en.txt", "news_fr.txt"),
        ("data/news.en.TXT", "data/news.fr.TXT"),
        ("news_old_EN", "news_old_FR"),
        ("news.en_GB", "news.fr-CA.txt"),
        ("my notes English.txt", "my notes Français.txt"),
    ],
)
def test_aligned_members_are_detected_by_language_suffix(read_content, create_zip, names):
    corpus = read_content("news.zip", create_zip(dict(zip(names, ["One\n", "Un\n"], strict=True))))
    assert corpus.pairs == [("One", "Un")]
    assert corpus.languages == (("en-GB", "fr-CA") if "GB" in names[0] else ("en", "fr"))


def test_zip_with_several_corpora_requires_member_name(read_content, create_zip):
    members = {"a.tsv": "One\tUn\n", "b.fr-en.en": "Two\n", "b.fr-en.fr": "Deux\n"}
    data = create_zip({**members, "__MACOSX/._a.tsv": "x", ".DS_Store": "x", "LICENSE": "x"})
    with pytest.raises(AmbiguousCorpusError, match="Choose one of") as raised:
        read_content("all.zip", data)
    single, aligned = raised.value.available_options.member_names
    assert read_content("all.zip", data, member_name=single).pairs == [("One", "Un")]
    corpus = read_content("all.zip", data, member_name=aligned)
    assert (corpus.pairs, corpus.languages) == ([("Deux", "Two")], ("fr", "en"))
    assert corpus.available_options.member_names == (single, aligned)


def test_truncated_archive_is_rejected(read_content, create_zip):
    text = "One\tUn\n" * 100
    for name, data in (
        ("a.zip", create_zip({"a.tsv": text})),
        ("a.gz", gzip.compress(text.encode())),
    ):
        with pytest.raises(DragomanError, match="damaged or truncated"):
            read_content(name, data[:-10])


def test_size_limit_applies_after_decompression(read_content, create_zip, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10_000)
    text = "One\tUn\n" * 2000
    files = {
        "a.tsv": text,
        "a.gz": gzip.compress(text.encode()),
        "a.zip": create_zip({"a.tsv": text}),
        "a.xlsx": create_zip({"xl/sharedStrings.xml": text}),
    }
    for name, content in files.items():
        with pytest.raises(DragomanError, match=r"over the limit of 0\.01 MB"):
            read_content(name, content)


def test_missing_file_error_includes_path(tmp_path):
    with pytest.raises(DragomanError, match=r"Cannot read .*gone\.tsv"):
        read_corpus(CorpusReadOptions((tmp_path / "gone.tsv",)))


def test_fingerprint_depends_only_on_pairs(read_content, write_file):
    first = read_content("a.tsv", "One\tUn\n", languages=("fr", "en"), swap_direction=True)
    read_options = CorpusReadOptions.from_json(json.loads(json.dumps(first.read_options.to_json())))
    assert read_options == first.read_options
    write_file("a.tsv", "One\tUn\r\n\r\n")
    assert read_corpus(read_options).compute_fingerprint() == first.compute_fingerprint()
    write_file("a.tsv", "One\tUne\n")
    assert read_corpus(read_options).compute_fingerprint() != first.compute_fingerprint()


def test_import_loads_no_heavy_library():
    heavy_modules = "torch babel chardet filelock lxml polib python_calamine requests"
    script = (
        "import sys; from dragoman.core.corpus import download, loader;"
        f"print(*sys.modules.keys() & {heavy_modules.split()})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []


@pytest.mark.parametrize(
    ("name", "pair_count", "languages"),
    [
        ("fra-eng.zip", 167_130, ("en", "fr")),
        ("eng_-french.csv.zip", 175_621, ("en", "fr")),
        ("spa-eng.zip", 118_964, ("en", "es")),
        ("cmn-eng.zip", 22_075, ("en", "zh")),
        ("ara.txt", 12_176, ("en", "ar")),
        ("Sentence pairs in English-Vietnamese - 2025-11-12.tsv", 18_580, ("en", "vi")),
        ("ImportTest1A.tmx", 2, ("en-US", "fr-CA")),
        ("ImportTest2A.tmx", 7, ("en-US", "fr-CA")),
        ("validators.fr.xlf", 116, ("en", "fr")),
        ("appetite.fr.po", 17, ("en", "fr")),
        ("hf-wmt16-sample.en-ro.json", 10, ("en", "ro")),
        ("humanize.fr.po", 111, ("en", "fr")),
        ("sample-20.xlf", 2, ("en", "fr")),
        ("states.sdlxliff", 4, ("it-IT", "en-US")),
        ("ChangeTracking_Trados_1.sdlxliff", 5, ("en-US", "ja-JP")),
        ("anki-export-headers.txt", 340, ("", "")),
    ],
)
def test_public_corpora_need_no_read_options(real_data, name, pair_count, languages):
    corpus = read_corpus(CorpusReadOptions((real_data / "files" / name,)))
    assert (len(corpus.pairs), corpus.languages) == (pair_count, languages)


@pytest.mark.parametrize(("name", "pair_count"), [("ImportTest1C.tmx", 3), ("ImportTest1L.tmx", 1)])
def test_public_multilingual_memories_require_languages(real_data, name, pair_count):
    paths = (real_data / "files" / name,)
    with pytest.raises(AmbiguousCorpusError, match="en-us, en-gb"):
        read_corpus(CorpusReadOptions(paths))
    assert len(read_corpus(CorpusReadOptions(paths, languages=("en-GB", "fr"))).pairs) == pair_count
