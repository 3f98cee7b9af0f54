import subprocess
import sys


def run_pairs(*arguments):
    command = [sys.executable, "-c", "from dragoman.cli.main import main; raise SystemExit(main())"]
    return subprocess.run(
        [*command, "pairs", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def test_pairs_go_to_stdout_and_skipped_rows_to_stderr(write_file):
    text = 'id;English;French\n1;"Go; now.";Va !\n2;Hi.;\n3;NA;été\n'
    result = run_pairs(write_file("pairs.csv", text.encode("cp1252")), "--swap")
    assert (result.returncode, result.stdout) == (0, "Va !\tGo; now.\nété\tNA\n")
    assert "line 3" in result.stderr


def test_encoding_error_names_flag_that_resolves_it(write_file):
    path = write_file("pairs.tsv", "He is naïve.\tNo.\n".encode("cp1252"))
    result = run_pairs(path)
    assert (result.returncode, result.stdout) == (1, "")
    assert "--encoding NAME" in result.stderr
    assert run_pairs(path, "--encoding", "cp1252").stdout == "He is naïve.\tNo.\n"


def test_two_corpora_are_concatenated_in_one_direction(write_file):
    first = write_file("first.tsv", "English\tFrench\nOne\tUn\n")
    second = write_file("second.tsv", "French\tEnglish\nDeux\tTwo\n")
    assert run_pairs(first, second).stdout == "One\tUn\nTwo\tDeux\n"
