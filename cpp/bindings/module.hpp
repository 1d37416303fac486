// Each adds its classes and functions to the submodule `models`, `trees`, `text` or `parser`.
#pragma once

#include <pybind11/pybind11.h>

namespace pparc {

void bind_training(pybind11::module_& module);
void bind_pp_networks(pybind11::module_& module);
void bind_context(pybind11::module_& module);
void bind_recurrent(pybind11::module_& module);
void bind_analyser(pybind11::module_& module);
void bind_decoder(pybind11::module_& module);
void bind_lemmas(pybind11::module_& module);
void bind_subwords(pybind11::module_& module);
void bind_trees(pybind11::module_& module);
void bind_dependency_tree(pybind11::module_& module);
void bind_rows(pybind11::module_& module);
void bind_vocabulary(pybind11::module_& module);
void bind_arc_features(pybind11::module_& module);

namespace text {

void bind_learnt_rules(pybind11::module_& module);
void bind_text(pybind11::module_& module);

}  // namespace text

namespace parser {

void bind_parser(pybind11::module_& module);

}  // namespace parser
}  // namespace pparc
