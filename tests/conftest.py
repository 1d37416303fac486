import os
from pathlib import Path

import pytest

import planted
import pparc
from pparc.base import extension

# PyTorch's threads spin while they wait, so on a busy machine they slow tiny networks manyfold.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI provides everything, so a skip there would hide a test."""
    report = yield
    if report.skipped and os.environ.get("PPARC_NO_SKIPS"):
        report.outcome = "failed"
    return report


pytest_make_collect_report = pytest_runtest_makereport


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("PPARC_DATA"):
        pytest.skip("set PPARC_DATA to a folder of real data sets")
    return Path(os.environ["PPARC_DATA"]).resolve()


@pytest.fixture(scope="session")
def inputs(data):
    folder = data.parent / "inputs"
    if not folder.is_dir():
        pytest.skip("no folder of awkward inputs beside PPARC_DATA")
    return folder


@pytest.fixture(params=extension.available())
def isa(request, monkeypatch):
    monkeypatch.setenv("PPARC_ISA", request.param)
    return request.param


@pytest.fixture(scope="session")
def sample():
    return pparc.read_treebank(planted.SAMPLE)


@pytest.fixture(scope="session")
def ranker(sample):
    """A small context ranker that has learnt the sample treebank. Leave it as it is."""
    return planted.small_ranker(units=32, hidden=32, epochs=30).fit(sample, sample)


@pytest.fixture(scope="session")
def tagged_ranker(sample):
    """Likewise, with the network that needs tags."""
    return planted.small_ranker(units=32, hidden=32, epochs=30, relearn=True).fit(sample, sample)
