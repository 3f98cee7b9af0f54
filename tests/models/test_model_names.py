import shutil

from dragoman.core.models.registry import read_model_entry


def test_cached_snapshot_is_named_after_its_repository(pretrained_model_factory, tmp_path):
    snapshot = tmp_path / "models--google-t5--t5-small" / "snapshots" / "df1b051c"
    shutil.copytree(pretrained_model_factory("t5"), snapshot)
    assert read_model_entry(snapshot).name == "t5-small"
