from dragoman.core.common import logging


def log_error_that_quotes(text):
    try:
        try:
            raise KeyError(text)
        except KeyError as error:
            raise ValueError(text) from error
    except ValueError as error:
        logging.log_exception(error)


def test_log_has_the_traceback_but_not_the_message():
    private_text = " ".join(["my", "diagnosis"])
    log_error_that_quotes(private_text)
    log = logging.get_log_path().read_text("utf-8")
    assert all(
        part in log for part in ("ValueError", "Caused by KeyError", "log_error_that_quotes")
    )
    assert private_text not in log


def test_log_rotates(monkeypatch):
    monkeypatch.setattr(logging, "_MAX_LOG_BYTES", 1_000)
    for _ in range(20):
        log_error_that_quotes("")
    sizes = [path.stat().st_size for path in logging.get_log_path().parent.iterdir()]
    assert (len(sizes), max(sizes) <= 1_000) == (3, True)
