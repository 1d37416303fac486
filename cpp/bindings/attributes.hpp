// Reading the attributes of Python's objects quickly.
#pragma once

#include <pybind11/pybind11.h>

#include <algorithm>

namespace pparc {

// A string literal as a template's argument.
template <size_t Size>
struct AttributeName {
  constexpr AttributeName(const char (&literal)[Size]) { std::copy_n(literal, Size, text); }

  char text[Size];
};

// Made once. Python's cache of a type's attributes serves only names that are interned.
template <AttributeName Name>
pybind11::handle interned() {
  static PyObject* const name = PyUnicode_InternFromString(Name.text);
  return name;
}

template <AttributeName Name>
pybind11::object attribute(pybind11::handle object) {
  return object.attr(interned<Name>());
}

}  // namespace pparc
