// The runtime's rows, as the columns that Python asks for by name.
#pragma once

#include "bindings/sentences.hpp"
#include "runtime/rows/rows.hpp"

namespace pparc {

using RowsBySentence = std::vector<std::vector<runtime::PPRow>>;

// pparc/models/rows.py's `RowRequest`.
struct RowRequest {
  RowRequest(py::handle request, float least_pp_probability);

  py::tuple columns;
  runtime::RowOptions options;
  bool with_decisions;
};

// That of the sentence's document. Where none is noted, it is English.
std::string language_of(py::handle sentence);

// How many rows each sentence has, and a list of values for each name. `tagged` gives a sentence
// with the tags and the tree that its rows were read from. It is not called for one without rows.
py::tuple row_columns(const RowsBySentence& rows, const std::function<py::object(size_t)>& tagged,
                      const py::tuple& names);

}  // namespace pparc
