"""The cost of extracting and merging a long Word document, beside that of translating it."""

import json
import re
import sys
import time
import zipfile
from itertools import batched, chain, cycle
from pathlib import Path
from xml.sax.saxutils import escape

from harness import BenchmarkContext, report_figures, run_command

from dragoman import assets
from dragoman.core.documents.loader import open_document
lazy from dragoman.core.common import hardware
lazy from dragoman.core.inference.pipeline import Pipeline
lazy from dragoman.core.inference.translator import Translator
lazy from dragoman.core.models.serialization import load_model

LANGUAGES = "en", "fr"
PAGE_COUNT = 300
WORDS_PER_PAGE = 400
SENTENCES_PER_PARAGRAPH = 4
WORDS_PER_RUN = 12  # Word starts a new run at every edit.
RUNS_PER_BOLD_RUN = 10


def create_docx(context: BenchmarkContext, page_count: int) -> Path:
    """Replaces the body of a real Word file with news sentences, followed by Tatoeba's."""
    corpora = map(context.read_corpus, ("general/news-dev.tsv", "en-fr/train.tsv"))
    sentences = dict.fromkeys(source for source, _ in chain(*(each.pairs for each in corpora)))
    paragraphs, word_count = [], 0
    is_bold = cycle([True] + [False] * (RUNS_PER_BOLD_RUN - 1))
    for group in cycle(batched(sentences, SENTENCES_PER_PARAGRAPH, strict=False)):
        words = " ".join(group).split()
        runs = "".join(
            '<w:r w:rsidR="00A1B2C3"><w:rPr><w:rFonts w:ascii="Calibri"/>'
            f'{"<w:b/>" * next(is_bold)}<w:lang w:val="en-US"/></w:rPr>'
            f'<w:t xml:space="preserve">{escape(" ".join(run))} </w:t></w:r>'
            for run in batched(words, WORDS_PER_RUN, strict=False)
        )
        paragraphs.append(f'<w:p><w:pPr><w:pStyle w:val="Normal"/></w:pPr>{runs}</w:p>')
        word_count += len(words)
        if word_count >= page_count * WORDS_PER_PAGE:
            break

    path = context.temporary_directory / f"{page_count}.docx"
    template = zipfile.ZipFile(context.data_directory / "documents" / "testWORD_various.docx")
    with template, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in template.namelist():
            content = template.read(name).decode()
            if name == "word/document.xml":
                head = content.partition("<w:body>")[0]
                content = f"{head}<w:body>{''.join(paragraphs)}</w:body></w:document>"
            archive.writestr(name, content)
    return path


def measure_time_share(context: BenchmarkContext) -> None:
    """Uses the bundled model: it is the fastest, so it leaves the filter the largest share."""
    path = create_docx(context, PAGE_COUNT)
    hardware.set_thread_count(hardware.get_max_thread_count())
    pipeline = Pipeline([Translator(load_model(assets.BUNDLED_MODEL))])
    start_time = time.perf_counter()
    document = open_document(path, LANGUAGES)
    extraction_time = time.perf_counter()
    texts = [result.text for result in pipeline.translate(document.units)]
    translation_time = time.perf_counter()
    document.merge(dict(zip(document.units, texts, strict=True)))
    end_time = time.perf_counter()
    report_figures(
        f"docx of {PAGE_COUNT} pages",
        extraction_seconds=extraction_time - start_time,
        translation_seconds=translation_time - extraction_time,
        merge_seconds=end_time - translation_time,
        filter_percent=100 * (1 - (translation_time - extraction_time) / (end_time - start_time)),
    )


def measure_scaling(context: BenchmarkContext) -> None:
    """Each size has a process of its own. One page gives the fixed costs."""
    for page_count in (1, PAGE_COUNT, 10 * PAGE_COUNT):
        output = run_command(sys.executable, __file__, create_docx(context, page_count))
        report_figures(f"Extracting and merging {page_count:,} pages", **json.loads(output))


def measure_filter(path: Path) -> dict[str, float]:
    start_time = time.process_time()
    document = open_document(path, LANGUAGES)
    document.merge({unit: unit.upper() for unit in document.units})
    # Unlike `ru_maxrss`, this is not inherited from the parent process.
    [peak_kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return {"cpu_seconds": time.process_time() - start_time, "peak_mb": int(peak_kilobytes) / 1024}


SECTIONS = {"documents": measure_time_share, "document-scaling": measure_scaling}

if __name__ == "__main__":
    print(json.dumps(measure_filter(Path(sys.argv[1]))))
