from document_factories import get_units, translate_source, write_file


def format_srt(*cues):
    return "".join(
        f"{index + 1}\r\n00:00:0{index},000 --> 00:00:0{index},900\r\n{cue}\r\n\r\n"
        for index, cue in enumerate(cue.replace("\n", "\r\n") for cue in cues)
    )


def test_sentence_is_translated_whole_and_spread_over_its_cues(tmp_path):
    source = format_srt("{\\an8}<i>I think that\nwe should...</i>", "...open the <b>red</b> door.")
    translations = {
        "I think that we should open the ‹1›red‹/1› door.": (
            "Je pense que nous devons ouvrir la porte ‹1›rouge‹/1›."
        )
    }
    assert translate_source(tmp_path / "a.srt", source, translations) == format_srt(
        "{\\an8}<i>Je pense que nous\ndevons...</i>", "...ouvrir la porte <b>rouge</b>."
    )


def test_speakers_and_finished_sentences_are_separate(tmp_path):
    source = format_srt("- wait for\n- no", "[door slams]\nAsk Mr.\nSmith.", "Then go")
    path = write_file(tmp_path / "a.srt", source)
    assert get_units(path) == ["wait for", "no", "[door slams]", "Ask Mr. Smith.", "Then go"]
    assert "Ask Mr." in get_units(path, per_line=True)


def test_short_translation_leaves_no_cue_empty(tmp_path):
    source = format_srt("<i>Thank you\nso very</i>", "much.")
    output = translate_source(tmp_path / "a.srt", source, lambda _: "Merci.")
    assert output == format_srt("<i>Merci.</i>", "Merci.")


def test_pair_that_spans_cues_is_closed_in_each(tmp_path):
    source = format_srt("aa <b>bb</b>", "cc dd.")
    output = translate_source(tmp_path / "a.srt", source, lambda _: "ww ‹1›xx yy‹/1› zz.")
    assert output == format_srt("ww <b>xx</b>", "<b>yy</b> zz.")


def test_translation_cannot_become_a_timing_line_or_a_tag(tmp_path):
    output = translate_source(
        tmp_path / "a.srt", format_srt("Hi"), lambda _: "0:01 --> 0:02\n\n<i>"
    )
    assert output == format_srt("0:01 → 0:02  ‹i›")


def test_webvtt_keeps_notes_identifiers_settings_and_voices(tmp_path):
    template = (
        "WEBVTT demo\n\nNOTE a comment\n\nSTYLE\n::cue {{ color: red }}\n\nintro\n"
        "00:01.000 --> 00:02.000 align:start\n<v Mary Ann>{}\n\nNOTE last\n"
    )
    source = template.format("Tom &amp; I")
    output = translate_source(tmp_path / "a.vtt", source, {"Tom & I": "<a> & -->"})
    assert output == template.format("&lt;a&gt; &amp; --&gt;")
