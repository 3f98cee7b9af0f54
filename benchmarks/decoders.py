"""The blog post's experiment, over five seeds."""

from harness import BenchmarkContext

from dragoman.core.training.seed_experiment import ExperimentResult, iterate_seed_experiment


def run_seed_experiment(context: BenchmarkContext) -> None:
    corpus = context.read_corpus("files/fra-eng.zip")
    for epoch_count in (100, 300):
        *_, result = iterate_seed_experiment(corpus, seed_count=5, epoch_count=epoch_count)
        assert isinstance(result, ExperimentResult)
        tables = {"the four sentences": result.book_scores, "all sources": result.corpus_scores}
        for title, table in tables.items():
            for decoder, scores in table.items():
                values = " ".join(f"{value:.2f}" for value in scores.values)
                print(f"{epoch_count} epochs, {title}, {decoder}: {scores} ({values})", flush=True)


SECTIONS = {"decoders": run_seed_experiment}
