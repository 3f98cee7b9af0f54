import csv
import json
import os
import shutil
import subprocess
import sys
from copy import replace
from itertools import product

import pytest
from fake_hub import LISTING, Fault, copy_published_model
from hypothesis import given
from hypothesis import strategies as st
from stored_fixtures import STANDARD_MODEL, TEXTBOOK_MODEL, VERSION_1_MODELS

from dragoman import assets
from dragoman.core.common.errors import DragomanError
from dragoman.core.common.languages import is_same_language
from dragoman.core.models import hub, registry
from dragoman.core.models.catalog import list_candidates, list_catalog_languages
from dragoman.core.models.download_offers import find_download_offer, install_route
from dragoman.core.models.hub_client import DownloadInterruptedError
from dragoman.core.models.huggingface_metadata import read_directory_metadata
from dragoman.core.models.installation import install_model
from dragoman.core.models.routes import find_installed_route
from dragoman.core.models.serialization import load_model
from dragoman.core.models.source_prefix import select_target_code

OPUS = "Helsinki-NLP/opus-mt-"
T5_BASE, T5_SMALL = "google-t5/t5-base", "google-t5/t5-small"
EN_FR, EN_DE, FR_EN, FR_DE = ("en", "fr"), ("en", "de"), ("fr", "en"), ("fr", "de")


def create_entry(name, languages, path=STANDARD_MODEL, **changes):
    entry = registry.read_model_entry(path)
    return replace(entry, name=name, path=path.with_name(name), directions=(languages,), **changes)


def list_names(route):
    return [hop.entry.name for hop in route.hops]


def list_catalog_rows():
    with assets.CATALOG.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_catalog_has_50_languages_to_and_from_english():
    tags = [tag for tag in list_catalog_languages() if "-" not in tag]
    assert sum(all(map(list_candidates, [(tag, "en"), ("en", tag)])) for tag in tags) >= 50


@pytest.mark.parametrize("target", ["fr", "de", "ro", "fr-CA", "German"])
def test_t5_models_are_the_last_candidates(target):
    *opus_names, base, small = (model.hub_name for model in list_candidates(("en", target)))
    assert (base, small) == (T5_BASE, T5_SMALL)
    assert opus_names


def test_catalog_agrees_with_the_published_list(real_data):
    with (real_data / "marian" / "opus-mt-models.tsv").open(encoding="utf-8") as file:
        facts = {row["hub_name"]: row for row in csv.DictReader(file, delimiter="\t")}
    for row in list_catalog_rows():
        if row["hub_name"] not in (T5_BASE, T5_SMALL):
            fact = facts[row["hub_name"]]
            assert not fact["warning"]
            for side in ("source", "target"):
                codes = fact[f"{side}_codes"].replace("zlm", "ms").split(",")
                assert any(is_same_language(code, row[side]) for code in codes), row
            if ">>" in fact["target_tokens"]:
                tokens = fact["target_tokens"].removeprefix("inferred:").split(",")
                assert select_target_code([token[2:-2] for token in tokens], row["target"])


def test_languages_that_a_catalog_model_declares_admit_its_directions(tmp_path):
    """OPUS-MT's tokenizer_config.json declares the last two parts of the hub name."""
    directory = copy_published_model("marian", tmp_path / "model")
    for row in list_catalog_rows():
        if row["hub_name"] not in (T5_BASE, T5_SMALL):
            source, target = row["hub_name"].replace("_", "+").split("-")[-2:]
            settings = {"source_lang": source, "target_lang": target}
            (directory / "tokenizer_config.json").write_text(json.dumps(settings))
            languages = row["source"], row["target"]
            assert read_directory_metadata(directory, languages).languages == languages


@pytest.mark.parametrize(
    ("codes", "expected_by_language"),
    [
        ("cmn cmn_Hans cmn_Hant yue_Hant", "zh=cmn_Hans zh-Hant=cmn_Hant zh-TW=cmn_Hant"),
        ("pob por", "pt=por pt-BR=pob pt-PT=por"),
        ("por spa", "pt-BR=por"),
        ("pt pt_BR pt_PT", "pt=pt pt-BR=pt_BR pt-PT=pt_PT"),
        (
            "bos_Cyrl bos_Latn cnr cnr_Latn hbs hbs_Cyrl hrv srp_Cyrl srp_Latn",
            "sr=srp_Cyrl sr-Latn=srp_Latn sr-Cyrl=srp_Cyrl bs=bos_Latn hr=hrv",
        ),
        ("mol ron", "ro=ron"),
        ("ara ara_Latn bul bul_Latn nno nob nob_Hebr", "ar=ara bg=bul nb=nob no=nob"),
        ("ind zlm_Latn zsm_Latn", "ms=zsm_Latn id=ind"),
    ],
)
def test_target_token_follows_script_and_region(codes, expected_by_language):
    expected = dict(item.split("=") for item in expected_by_language.split())
    assert {tag: select_target_code(codes.split(), tag) for tag in expected} == expected


def test_users_small_models_do_not_outrank_the_bundled_model():
    for path in (TEXTBOOK_MODEL, STANDARD_MODEL, VERSION_1_MODELS / "fine-tuned t5.dragoman"):
        registry.import_model(path)
    [hop] = find_installed_route(("en-GB", "French")).hops
    assert (hop.entry.path, hop.languages) == (assets.BUNDLED_MODEL, ("en-GB", "fr"))


def test_routes_are_ranked_by_their_weakest_hop_and_then_by_length():
    textbook, own = create_entry("textbook", FR_DE, TEXTBOOK_MODEL), create_entry("own", FR_DE)
    pivot = [
        create_entry("a", FR_EN, hub_name=f"{OPUS}fr-en"),
        create_entry("b", EN_DE, hub_name=T5_SMALL),
    ]
    direct = create_entry("direct", FR_DE, hub_name=f"{OPUS}fr-de")
    assert list_names(find_installed_route(FR_DE, [textbook, own])) == ["own"]
    route = find_installed_route(FR_DE, [textbook, own, *pivot])
    assert (list_names(route), str(route)) == (["a", "b"], "French → English → German")
    assert list_names(find_installed_route(FR_DE, [*pivot, direct])) == ["direct"]
    assert find_installed_route(("de", "fr"), [*pivot, direct]) is None


def test_closest_variant_is_selected():
    entries = [create_entry(tag, ("en", tag)) for tag in ("pt", "pt-PT", "zh-Hans")]
    assert list_names(find_installed_route(("en", "pt-BR"), entries)) == ["pt"]
    assert list_names(find_installed_route(("en", "pt-PT"), entries)) == ["pt-PT"]
    assert find_installed_route(("en", "zh-Hant"), entries) is None


def test_offer_states_the_largest_fallback_and_its_license():
    assert str(find_download_offer(EN_FR)) == (
        "opus-mt-tc-big-en-fr: about 470 MB, CC BY 4.0. "
        "If unavailable, the next best is used: up to 894 MB, CC BY 4.0 or Apache-2.0."
    )


@pytest.mark.parametrize("languages", [("en", "en"), ("fr", "fr"), ("", "fr"), ("en", "Elvish")])
def test_no_offer_without_a_catalog_route(languages):
    assert find_download_offer(languages) is None
    with pytest.raises(DragomanError, match="catalog has no model"):
        install_route(languages)


@given(st.data())
def test_installing_an_offer_leaves_nothing_to_offer(data):
    tags = list(list_catalog_languages())
    languages = data.draw(st.sampled_from(list(product(tags, tags))))
    if offer := find_download_offer(languages, []):
        entries = [
            create_entry(str(index), hop.languages, hub_name=hop.candidates[0].hub_name)
            for index, hop in enumerate(offer.plans[0])
        ]
        assert find_installed_route(languages, entries).languages == languages
        assert find_download_offer(languages, entries) is None
    else:
        assert not list_candidates(languages)


def test_unavailable_candidates_are_skipped_and_reported(fake_hub):
    fake_hub.publish(f"{OPUS}en-fr", "marian").joinpath("source.spm").write_text("damaged")
    fake_hub.publish(T5_BASE, "t5")
    fake_hub.publish(T5_SMALL, "t5")
    skipped = []
    assert list_names(install_route(EN_FR, report_message=skipped.append)) == ["t5-base"]
    assert [candidate.name for candidate in skipped] == [
        "opus-mt-tc-big-en-fr",
        "opus-mt-en-fr",
    ]
    offer = find_download_offer(EN_FR)
    assert [model.name for model in offer.fallback_models] == ["opus-mt-en-fr"]
    with pytest.raises(DragomanError, match="No better model for English → French"):
        install_route(EN_FR)
    assert T5_SMALL not in [request.hub_name for request in fake_hub.requests]


def test_interrupted_download_does_not_fall_back(fake_hub):
    fake_hub.publish(f"{OPUS}tc-big-en-fr", "marian")
    fake_hub.publish(T5_BASE, "t5")
    fake_hub.faults["model.safetensors"] = [Fault(sent_fraction=0)] * 3
    with pytest.raises(DownloadInterruptedError):
        install_route(EN_FR)
    assert list_names(install_route(EN_FR)) == ["opus-mt-tc-big-en-fr"]
    assert find_download_offer(EN_FR) is None


def test_pivot_uses_an_installed_hop_when_no_download_improves_it(fake_hub):
    own = copy_published_model("marian", registry.get_models_directory() / "own")
    (own / "tokenizer_config.json").write_text('{"source_lang": "fr", "target_lang": "en"}')
    fake_hub.publish(T5_BASE, "t5")
    first_hop, second_hop = install_route(FR_DE).hops
    assert (first_hop.languages, second_hop.languages) == (FR_EN, EN_DE)
    assert second_hop.entry.hub_name == T5_BASE


def test_second_hop_is_not_downloaded_without_a_first(fake_hub):
    fake_hub.publish(T5_BASE, "t5")
    with pytest.raises(DragomanError, match="No model for Thai → German could be installed"):
        install_route(("th", "de"))
    assert {request.file_name for request in fake_hub.requests} == {LISTING}


def test_one_copy_of_the_weights_serves_every_direction(fake_hub, home):
    fake_hub.publish(T5_SMALL, "t5")
    hub.resolve_model_path("t5-small")
    path = registry.rename_model(
        registry.read_model_entry(install_model("t5-small", EN_FR)), "Mine"
    )
    fake_hub.close()
    [hop] = find_installed_route(EN_DE).hops
    assert load_model(hop.entry.path, hop.languages).metadata.languages == EN_DE
    assert (
        install_model(T5_SMALL, EN_DE) == hub.resolve_model_path(T5_SMALL) == hop.entry.path == path
    )
    assert list(home.rglob("*.safetensors")) == [path / "model.safetensors"]


def test_unlisted_model_gains_a_direction_without_a_second_copy(fake_hub):
    fake_hub.publish("someone/t5", "t5")
    assert install_model("someone/t5", EN_FR) == install_model("someone/t5", EN_DE)
    assert registry.find_published_model("someone/t5").directions == (EN_FR, EN_DE)


def test_installed_model_survives_the_hugging_face_cache(fake_hub, tmp_path):
    repository = tmp_path / "hub-cache" / "models--google-t5--t5-small"
    blobs, snapshot = copy_published_model("t5", repository / "blobs"), repository / "snapshots/a"
    snapshot.mkdir(parents=True)
    for blob in blobs.iterdir():
        (snapshot / blob.name).symlink_to(os.path.relpath(blob, snapshot))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("a")
    path = install_model(T5_SMALL)
    assert (path / "model.safetensors").samefile(blobs / "model.safetensors")
    shutil.rmtree(repository)
    assert (load_model(path).metadata.languages, fake_hub.requests) == (EN_FR, [])


def test_finding_routes_imports_no_heavy_library():
    registry.import_model(VERSION_1_MODELS / "fine-tuned t5.dragoman")
    program = (
        "import sys; from dragoman.core.models.download_offers import find_download_offer;"
        "print(find_download_offer(('en', 'fr')).installed_route.languages,"
        "{'torch', 'numpy', 'huggingface_hub'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.strip() == "('en', 'fr') set()"
