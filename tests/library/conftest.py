import pytest

from pparc.catalogue.stored import DATA


@pytest.fixture(scope="session")
def fast_file():
    return DATA / "fast.pparc"


@pytest.fixture(scope="session")
def ranker_file(ranker, tmp_path_factory):
    path = tmp_path_factory.mktemp("library") / "modèle.pparc"
    ranker.save(path)
    return path


@pytest.fixture(params=["fast_file", "ranker_file"])
def model_file(request):
    return request.getfixturevalue(request.param)
