import pytest


@pytest.fixture(params=["t5", "gated-t5", "marian", "two-vocabulary-marian"])
def variant_directory(request, pretrained_model_factory):
    """A tiny model of each architecture variant."""
    return pretrained_model_factory(request.param)


@pytest.fixture(params=["t5", "marian"])
def family_directory(request, pretrained_model_factory):
    """A tiny model of each family."""
    return pretrained_model_factory(request.param)
