import io
import zipfile

import pytest

from dragoman.core.corpus.corpus import CorpusReadOptions
from dragoman.core.corpus.loader import read_corpus


@pytest.fixture(scope="session")
def write_file(tmp_path_factory):
    """Writes text or bytes, byte for byte, to a file of that name."""
    directory = tmp_path_factory.mktemp("corpora")

    def write_file(name, content):
        (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return directory / name

    return write_file


@pytest.fixture(scope="session")
def read_content(write_file):
    """Writes a file and reads it as a corpus, with any read options."""
    return lambda name, content, **options: read_corpus(
        CorpusReadOptions((write_file(name, content),), **options)
    )


@pytest.fixture(scope="session")
def create_zip():
    """The bytes of a zip with these members."""

    def create_zip(members):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return buffer.getvalue()

    return create_zip
