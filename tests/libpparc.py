"""pparc.h through ctypes."""

import ctypes
import functools
import os
from ctypes import POINTER, byref, c_char_p, c_float, c_int32, c_size_t, c_uint, c_void_p

import pparc

PP, STACK, TO_OBJECT, TO_PREPOSITION = 1, 2, 4, 8
INVALID_ARGUMENT, UNSUPPORTED = 1, 2


def struct(*types):
    fields = [(f"field{i}", kind) for i, kind in enumerate(types)]
    return type("Struct", (ctypes.Structure,), {"_fields_": fields})


# These must match pparc.h, or the tests crash.
FEATURE = struct(c_int32, c_int32, c_int32)
ARC = struct(c_int32, c_int32, c_float)
WORD = struct(c_int32, c_char_p, c_char_p, c_char_p)
MORPHOLOGY = struct(c_char_p, c_char_p)
PHRASE = struct(*[c_size_t] * 8, c_char_p, c_float, c_float, *[c_size_t] * 4, c_int32, c_int32)
DETAILS = struct(c_char_p, c_char_p, c_float, c_char_p, c_char_p, *[c_size_t] * 6)

_SENTENCE, _RESULT = [c_void_p, POINTER(c_char_p), c_size_t], [c_void_p, c_void_p]
SIGNATURES = {
    "pparc_version": (c_char_p, []),
    "pparc_model_open": (c_void_p, [c_char_p, c_char_p, c_size_t]),
    "pparc_model_from_memory": (c_void_p, [c_char_p, c_size_t, c_char_p, c_size_t]),
    "pparc_model_close": (None, [c_void_p]),
    "pparc_model_kernels": (c_char_p, [c_void_p]),
    "pparc_model_language_count": (c_int32, [c_void_p]),
    "pparc_model_language": (c_char_p, [c_void_p, c_int32]),
    "pparc_context_set_language": (ctypes.c_int, [c_void_p, c_char_p]),
    "pparc_analyse": (ctypes.c_int, [*_SENTENCE, c_void_p, c_void_p]),
    "pparc_context_new": (c_void_p, [c_void_p]),
    "pparc_context_free": (None, [c_void_p]),
    "pparc_error": (c_char_p, [c_void_p]),
    "pparc_features": (ctypes.c_int, [*_SENTENCE, c_uint, *_RESULT]),
    "pparc_feature_count": (c_int32, [c_uint]),
    "pparc_feature_name": (c_char_p, [c_uint, c_int32]),
    "pparc_arcs": (ctypes.c_int, [*_SENTENCE, c_uint, *_RESULT]),
    "pparc_parse": (ctypes.c_int, [*_SENTENCE, c_void_p]),
    "pparc_attach": (ctypes.c_int, [c_void_p, c_char_p, c_size_t, *_RESULT]),
    "pparc_attach_with_details": (ctypes.c_int, [c_void_p, c_char_p, c_size_t, c_void_p, *_RESULT]),
}


@functools.cache
def library():
    loaded = ctypes.CDLL(pparc.get_library())
    for name, (result, arguments) in SIGNATURES.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


class Refusal(Exception):
    """A message, and the status if there is one."""


class Model:
    def __init__(self, source):
        """From a path, or from a file's bytes."""
        error = ctypes.create_string_buffer(1024)
        if isinstance(source, bytes):
            self.handle = library().pparc_model_from_memory(source, len(source), error, len(error))
        else:
            self.handle = library().pparc_model_open(os.fsencode(source), error, len(error))
        if not self.handle:
            raise Refusal(error.value.decode())

    def languages(self):
        count = library().pparc_model_language_count(self.handle)
        assert library().pparc_model_language(self.handle, count) is None
        return [library().pparc_model_language(self.handle, i).decode() for i in range(count)]

    def __del__(self):
        library().pparc_model_close(self.handle)


class Context:
    def __init__(self, model):
        self.handle = library().pparc_context_new(model.handle)

    def __del__(self):
        library().pparc_context_free(self.handle)

    def features(self, words, flags=PP):
        return self._rows("pparc_features", FEATURE, _array(words), len(words), flags)

    def arcs(self, words, flags=PP):
        return self._rows("pparc_arcs", ARC, _array(words), len(words), flags)

    def parse(self, words):
        tree = POINTER(WORD)()
        self._call("pparc_parse", _array(words), len(words), byref(tree))
        return list(map(_values, tree[: len(words)]))

    def analyse(self, words):
        """Each word's row of `parse`, with its lemma and features after that."""
        tree, more = POINTER(WORD)(), POINTER(MORPHOLOGY)()
        self._call("pparc_analyse", _array(words), len(words), byref(tree), byref(more))
        return [_values(tree[i]) + _values(more[i]) for i in range(len(words))]

    def set_language(self, code):
        self._call("pparc_context_set_language", code and code.encode())

    def attach(self, text):
        return self._rows("pparc_attach", PHRASE, text, len(text))

    def attach_with_details(self, text):
        """Each row of `attach`, with its details after that."""
        pps, more, count = POINTER(PHRASE)(), POINTER(DETAILS)(), c_size_t()
        self._call("pparc_attach_with_details", text, len(text), *map(byref, (pps, more, count)))
        return [_values(pps[i]) + _values(more[i]) for i in range(count.value)]

    def _rows(self, name, kind, *arguments):
        rows, count = POINTER(kind)(), c_size_t()
        self._call(name, *arguments, byref(rows), byref(count))
        return list(map(_values, rows[: count.value]))

    def _call(self, name, *arguments):
        if status := getattr(library(), name)(self.handle, *arguments):
            raise Refusal(library().pparc_error(self.handle).decode(), status)
        assert library().pparc_error(self.handle) == b""


def _array(words):
    return (c_char_p * len(words))(*(w.encode() if isinstance(w, str) else w for w in words))


def _values(row):
    values = (getattr(row, name) for name, _ in row._fields_)
    return [value.decode() if isinstance(value, bytes) else value for value in values]
