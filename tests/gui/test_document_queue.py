import threading
from dataclasses import replace

import pytest
from document_factories import create_docx, format_paragraph, format_run, select, write_file
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QDropEvent
from PySide6.QtWidgets import QApplication, QDialog

from dragoman.core.documents.loader import open_document
from dragoman.core.inference.file_translation import TranslatedDocument
from dragoman.core.inference.pipeline import Pipeline
from dragoman.core.inference.resources.loading import open_user_resources
from dragoman.core.inference.results import TranslationResult
from dragoman.gui.documents.queue_row import RowState
from dragoman.gui.documents.review_dialog import ReviewDialog
from dragoman.gui.documents.time_estimate import TimeEstimator, format_remaining_time

BODY = "word/document.xml"


@pytest.fixture
def queue(window, wait_until):
    wait_until(lambda: window.translate_tab.is_idle)
    return window.translate_tab.documents


@pytest.fixture
def docx_path(tmp_path):
    body = format_paragraph("I like the ", format_run("red", "<w:b/>"), " door.")
    return write_file(tmp_path / "letter.docx", create_docx(body + format_paragraph("Thank you.")))


def drop_files(tab, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    arguments = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier(0)
    tab.dropEvent(QDropEvent(QPointF(1, 1), *arguments))


def type_translation(dialog, text):
    dialog.editor.selectAll()
    dialog.editor.insertPlainText(text)


def test_dropped_files_are_translated_beside_their_originals(
    window, queue, wait_until, docx_path, tmp_path, monkeypatch
):
    existing_path = write_file(tmp_path / "letter.fr.docx", "earlier work")
    others = {"a.doc": bytes(100), "b.json": "{}", "c.docx": b"PK\3\4", "d.txt": "Thank you.\n"}
    paths = [write_file(tmp_path / name, content) for name, content in others.items()]
    drop_files(window.translate_tab, docx_path, *paths)
    wait_until(lambda: not queue.is_running)

    states = [row.state.name for row in queue.rows]
    assert states == ["SUCCEEDED", "REFUSED", "REFUSED", "FAILED", "SUCCEEDED"]
    assert "Save it as docx" in queue.rows[1].message_label.text()
    assert not [dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()]
    assert existing_path.read_text() == "earlier work"
    assert (tmp_path / "d.fr.txt").read_text().startswith("Merci")
    output_path = tmp_path / "letter.fr 2.docx"
    assert select(output_path.read_bytes(), BODY, "//w:r[w:rPr/w:b]/w:t/text()") == ["rouge"]

    opened_urls = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened_urls.append)
    queue.rows[0].open_button.click()
    assert opened_urls == [QUrl.fromLocalFile(output_path)]
    queue.clear_button.click()
    assert not queue.isVisible()


def test_cancelled_file_is_not_written_and_can_be_retried(
    queue, wait_until, docx_path, tmp_path, monkeypatch
):
    released, translate = threading.Event(), Pipeline.translate

    def translate_after_release(self, texts, decoder, beam_size, report_progress, **options):
        report_progress(0.4)
        assert released.wait(30)
        return translate(self, texts, decoder, beam_size, report_progress, **options)

    monkeypatch.setattr(Pipeline, "translate", translate_after_release)
    queue.add_files([docx_path, write_file(tmp_path / "next.txt", "Thank you.")])
    wait_until(lambda: queue.rows[0].status_label.text() == "40%" and len(queue.rows) == 2)
    assert queue.rows[1].state is RowState.WAITING
    queue.rows[0].cancel_button.click()
    released.set()
    wait_until(lambda: not queue.is_running)
    assert [row.state for row in queue.rows] == [RowState.CANCELLED, RowState.SUCCEEDED]
    assert not (tmp_path / "letter.fr.docx").exists()
    queue.rows[0].retry_button.click()
    wait_until(lambda: not queue.is_running)
    assert (tmp_path / "letter.fr.docx").exists()


def test_review_edit_reaches_the_document_and_the_memory(queue, wait_until, docx_path, tmp_path):
    queue.add_files([docx_path])
    wait_until(lambda: not queue.is_running)
    [row] = queue.rows
    row.review_button.click()
    dialog = row.review_dialog
    confidences = [row.translated.results[unit].confidence for unit in dialog.model.units]
    assert 0 < confidences[0] < confidences[1] <= 1

    dialog.search_field.setText("DOOR")
    assert dialog.source_view.toPlainText() == "I like the ‹1›red‹/1› door."
    type_translation(dialog, "La porte ‹1›écarlate‹/1› me plaît\u00a0!")
    dialog.close()
    wait_until(lambda: not dialog.isVisible())
    output = (tmp_path / "letter.fr.docx").read_bytes()
    assert select(output, BODY, "//w:r[w:rPr/w:b]/w:t/text()") == ["écarlate"]
    [match] = open_user_resources(("en", "fr"))[0].find_close_matches("I like the red doors.")
    assert match.target == "La porte écarlate me plaît\u00a0!"

    row.review_button.click()
    type_translation(dialog, "Tapé juste avant de quitter.")
    dialog._save_before_exit()  # The slot of `aboutToQuit`, which a test cannot emit safely.
    assert select((tmp_path / "letter.fr.docx").read_bytes(), BODY, "string()").startswith("Tapé")


def test_review_of_many_units_formats_only_visible_rows_and_survives_a_failed_save(
    window, wait_until, tmp_path
):
    lines = [f"Line number {index}." for index in range(10_000)]
    path = write_file(tmp_path / "long.txt", "\n".join(lines))
    results = {line: TranslationResult(line, confidence=0.9) for line in lines}
    results[lines[7000]] = replace(results[lines[7000]], confidence=0.1)
    translated = TranslatedDocument(open_document(path, ("en", "fr")), ("en", "fr"), results)
    translated.output_path = tmp_path / "blocked" / "long.fr.txt"
    blocking_file = write_file(tmp_path / "blocked", "")

    dialog = ReviewDialog(translated, window)
    formatted_units, get_text = set(), dialog.model.get_text
    dialog.model.get_text = lambda unit: formatted_units.add(unit) or get_text(unit)
    dialog.show()
    QApplication.processEvents()
    assert 0 < len(formatted_units) < 100
    assert dialog.editor.toPlainText() == lines[7000]

    type_translation(dialog, "Corrigé.")
    dialog.close()
    wait_until(lambda: "Cannot write" in dialog.banner.text())
    assert dialog.isVisible()
    blocking_file.unlink()
    dialog.close()
    wait_until(lambda: not dialog.isVisible())
    assert translated.output_path.read_text().splitlines()[7000] == "Corrigé."


def test_remaining_time_excludes_the_preparation():
    estimator = TimeEstimator()
    assert estimator.estimate_remaining_seconds(0.1, 100) is None
    assert estimator.estimate_remaining_seconds(0.4, 130) == pytest.approx(60)
    assert [format_remaining_time(seconds) for seconds in (1, 58, 3720)] == [
        *("about 5 s left", "about 1 min left", "about 1 h 2 min left")
    ]
