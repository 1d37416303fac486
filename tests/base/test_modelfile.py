import inspect
import sys
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pytest
import safetensors.numpy

import planted
import pparc
import pparc.api
from pparc.base import modelfile
from pparc.base.modelfile import Saveable, read_model_file, read_parts, write_model_file
from pparc.base.schema import SCHEMA
from pparc.rankers.scoring import Ranker


@pytest.fixture
def path(tmp_path):
    pparc.HPCD(planted.vectors(), epochs=1).fit(planted.tuples(40)).save(tmp_path / "m.pparc")
    return tmp_path / "m.pparc"


def test_arrays_of_any_order_come_back_read_only(tmp_path):
    square = np.arange(12.0).reshape(3, 4)
    arrays = [square.T, square[:, ::2], np.zeros((0, 3), np.int32), np.array([True]), np.array(3)]
    write_model_file({"arrays": arrays, "word": "caf\udce9"}, tmp_path / "file")
    found = read_model_file(tmp_path / "file")
    assert found["word"] == "caf\udce9"
    for before, after in zip(arrays, found["arrays"], strict=True):
        assert np.array_equal(before, after)
        assert (after.dtype, after.flags.writeable) == (before.dtype, False)


@pytest.mark.parametrize("size", [0, 3, 500])
def test_lists_and_dictionaries_come_back_and_long_ones_leave_the_header(size, tmp_path):
    words = [f"{i}\0\xff\udce9" * (i % 3) for i in range(size)]
    content = {
        "words": words,
        "by number": dict(enumerate(words)),
        "by pair": {(1, "a"): 0.5},
        "counts": dict(zip(words, range(size), strict=True)),
        "sentences": [words[: i % 4] for i in range(size)],
        "like markers": [{"$array": "words"}, {"$kind": "vectors"}, 2**70],
    }
    write_model_file(content, tmp_path / "file")
    assert read_model_file(tmp_path / "file") == content
    assert len(safetensors.safe_open(tmp_path / "file", "np").metadata()["pparc"]) < 1000


@dataclass
class Native(Ranker):
    network: dict[str, np.ndarray]

    def logits(self, instances, threads):
        raise NotImplementedError


def test_a_network_is_stored_as_it_is_under_its_own_names(path):
    network = {f"layer.{i}": np.full(100_000, i / 7, np.float32) for i in range(40)}
    model = pparc.load(path)
    model.predictor = replace(model.predictor, ranker=Native(network))
    model._settings = dict
    model.save(path, quantise=True)
    assert safetensors.safe_open(path, "np").metadata()["pparc"].startswith("2 ")
    arrays = safetensors.numpy.load_file(path)
    assert all(np.array_equal(arrays[f"network.{key}"], network[key]) for key in network)


def test_the_schema_has_a_key_for_every_stored_field():
    for cls in Saveable._kinds.values():
        is_written = cls.__module__.startswith("pparc.") and "migration" not in cls.__module__
        if is_written and cls._state is Saveable._state:
            assert cls.__name__ in SCHEMA
    ours = (name for name in sys.modules if name.startswith("pparc.") and "_native" not in name)
    modules = [vars(sys.modules[name]) for name in ours]
    for cls in (value for module in modules for value in module.values()):
        if isinstance(cls, type) and issubclass(cls, Ranker) and not inspect.isabstract(cls):
            assert cls.__name__ in SCHEMA
    for name, keys in SCHEMA.items():
        cls = next(module[name] for module in modules if name in module)
        assert sorted(keys.values()) == sorted(inspect.signature(cls).parameters), name


def test_a_shared_part_is_stored_once(tmp_path):
    vectors = planted.vectors()
    write_model_file([vectors, planted.vectors(5), vectors], tmp_path / "file")
    first, second, third = read_model_file(tmp_path / "file")
    assert first is third
    assert (first.dim, second.dim) == (12, 5)


def test_quantised_arrays_are_small_and_close(tmp_path):
    random = np.random.default_rng(0)
    arrays = [random.normal(size=shape).astype(np.float32) for shape in [(200_001,), (2001, 101)]]
    arrays[0][:500] = 0
    write_model_file(arrays, tmp_path / "file", quantise=True)
    assert (tmp_path / "file").stat().st_size < 320_000
    for before, after, error in zip(
        arrays, read_model_file(tmp_path / "file"), [0.01, 0.11], strict=True
    ):
        assert np.std(before - after) < error


def test_any_cut_or_changed_byte_is_refused_by_name(path):
    content, random = path.read_bytes(), np.random.default_rng(0)
    for place in [0, 7, 9, 40, *random.integers(0, len(content), 150)]:
        changed = content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :]
        for damaged in (content[:place], changed):
            (path.parent / "damaged").write_bytes(damaged)
            with pytest.raises(pparc.ModelFileError, match="damaged"):
                pparc.load(path.parent / "damaged")


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(modelfile, "FORMAT_VERSION", 3)
        planted.vectors().save(tmp_path / "new")
    with pytest.raises(pparc.ModelFileError, match=r"new: model format 3 is newer.*upgrade"):
        pparc.load(tmp_path / "new")


def test_other_files_are_refused(tmp_path):
    safetensors.numpy.save_file({"w": np.ones(3)}, tmp_path / "foreign")
    with pytest.raises(pparc.ModelFileError, match="another program's"):
        pparc.load(tmp_path / "foreign")
    with pytest.raises(pparc.ModelFileError, match="seems to be a treebank"):
        pparc.load(planted.SAMPLE)
    unknown = Drawing([], None)
    unknown.kind = "os.system"
    unknown.save(tmp_path / "unknown")
    with pytest.raises(pparc.ModelFileError, match="unknown"):
        pparc.load(tmp_path / "unknown")


class Point(NamedTuple):
    x: int
    names: frozenset[str]


@dataclass
class Drawing(Saveable):
    kind = "test-drawing"

    points: list[Point]
    convention: pparc.Convention | None
    size: tuple[int, int] = (1, 1)


def test_declared_fields_come_back_with_their_types(tmp_path):
    drawing = Drawing([Point(1, frozenset("ab"))], pparc.Convention("preposition"), (2, 3))
    drawing.save(tmp_path / "file")
    found = read_model_file(tmp_path / "file")
    assert found == drawing
    assert type(found.points[0]) is Point
    assert Drawing._restore({"points": [], "convention": None}) == Drawing([], None)


def test_a_part_is_read_without_building_the_rest(tmp_path):
    unbuildable = Drawing([7], None)
    write_model_file([unbuildable, planted.vectors(5)], tmp_path / "file")
    vectors, tagger = read_parts(tmp_path / "file", pparc.Vectors, pparc.Tagger)
    assert (vectors.dim, tagger) == (5, None)


def test_a_loaded_model_outlives_its_file(path):
    model, test = pparc.load(path), planted.tuples(20, 1)
    before = np.concatenate(model.predict_proba(test))
    for content in (bytes(path.stat().st_size), b""):
        path.write_bytes(content)
        assert np.array_equal(np.concatenate(model.predict_proba(test)), before)
