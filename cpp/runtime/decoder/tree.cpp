#include "runtime/decoder/tree.hpp"

#include <algorithm>
#include <iterator>

namespace pparc::runtime {
namespace {

// clang-format off
constexpr std::string_view kUposNames[] = {
    "", "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN",
    "PUNCT", "SCONJ", "SYM", "VERB", "X"};
constexpr std::string_view kDeprelNames[] = {
    "", "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound",
    "conj", "cop", "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat",
    "goeswith", "iobj", "list", "mark", "nmod", "nsubj", "nummod", "obj", "obl", "orphan",
    "parataxis", "punct", "reparandum", "root", "vocative", "xcomp"};
// clang-format on

template <class Enum>
Enum named(const auto& names, std::string_view name) {
  const auto found = std::ranges::lower_bound(names, name);
  return found != std::end(names) && *found == name ? Enum(found - std::begin(names)) : Enum::none;
}

}  // namespace

Upos upos_named(std::string_view tag) { return named<Upos>(kUposNames, tag); }
std::string_view name_of(Upos tag) { return kUposNames[static_cast<int>(tag)]; }
std::string_view name_of(Deprel relation) { return kDeprelNames[static_cast<int>(relation)]; }

Relation::Relation(std::string_view label)
    : name(label),
      stem(label.substr(0, label.find_first_of(":@"))),
      base(named<Deprel>(kDeprelNames, stem)),
      attaches_pp(is_among(base, {Deprel::obl, Deprel::nmod}) && label != "nmod:poss") {
  for (char& c : stem) c = 'A' <= c && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  is_root = stem == "root";
}

const Relation& Relation::blank() {
  static const Relation relation("_");
  return relation;
}

}  // namespace pparc::runtime
