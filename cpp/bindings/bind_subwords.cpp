// The runtime's tokeniser, so that training cuts words just as the runtime does.
#include "bindings/held_arrays.hpp"
#include "bindings/sentences.hpp"
#include "runtime/encoders/windows.hpp"

namespace pparc {
namespace {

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

// The arrays of `runtime::Windows`, for one sentence.
py::tuple windows_of(const SubwordTokenizer& tokenizer, const py::list& words, int longest) {
  check(longest >= runtime::Windows::kShortestWindow, "the encoder has too few positions");
  std::vector<runtime::InputWord> given(words.size());
  for (size_t i = 0; i < given.size(); ++i) given[i].form = utf8_of(words[i]);
  runtime::Windows windows(tokenizer, longest);
  windows.add(given);
  const auto array = [](const Indices& all) { return Ints(std::ssize(all), all.data()); };
  return py::make_tuple(array(windows.subwords), array(windows.casings), array(windows.starts),
                        array(windows.firsts), array(windows.words));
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
      .def("cut", &cut_words, py::arg("words"))
      .def("windows", &windows_of, py::arg("words"), py::arg("longest"));
}

}  // namespace pparc
