// The runtime's tokeniser, so that training cuts words just as the runtime does.
#include "bindings/held_arrays.hpp"
#include "bindings/module.hpp"
#include "runtime/subwords/subword_tokenizer.hpp"

namespace pparc {
namespace {

namespace py = pybind11;
using runtime::SubwordTokenizer;

py::tuple cut_words(const SubwordTokenizer& tokenizer, const py::list& words) {
  const auto n_words = static_cast<py::ssize_t>(words.size());
  Array<int32_t> ids({n_words, py::ssize_t{runtime::kMostSubwords}}), casings(n_words);
  int32_t *next_ids = ids.mutable_data(), *next_casing = casings.mutable_data();
  SubwordTokenizer::Workspace workspace;
  for (const py::handle word : words) {
    // A lone surrogate becomes "?".
    const auto bytes =
        py::reinterpret_steal<py::bytes>(PyUnicode_AsEncodedString(word.ptr(), "utf-8", "replace"));
    if (!bytes) throw py::error_already_set();
    const runtime::WordSubwords cut = tokenizer.cut(std::string_view(bytes), workspace);
    next_ids = std::ranges::copy(cut.ids, next_ids).out;
    *next_casing++ = cut.casing;
  }
  return py::make_tuple(ids, casings);
}

}  // namespace

void bind_subwords(py::module_& module) {
  py::class_<SubwordTokenizer>(module, "SubwordTokenizer", py::module_local())
      .def(py::init(
               [](const py::dict& arrays) { return SubwordTokenizer(HeldArrays(arrays).views()); }),
           py::arg("arrays"))
      .def_property_readonly("size", &SubwordTokenizer::size)
      .def_property_readonly("opening", &SubwordTokenizer::opening)
      .def_property_readonly("closing", &SubwordTokenizer::closing)
      .def("cut", &cut_words, py::arg("words"));
}

}  // namespace pparc
