// The tokeniser's sentences, as the lists and strings that a Python `Sentence` is made of.
#include <pybind11/stl.h>

#include <stdexcept>

#include "bindings/module.hpp"
#include "text/folding.hpp"
#include "text/tokenizer.hpp"
#include "text/utf8.hpp"

namespace pparc::text {
namespace {

namespace py = pybind11;
using namespace py::literals;

using Offsets = std::vector<std::pair<int, int>>;

py::object owned(PyObject* created) {
  if (!created) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(created);
}

// Not by pybind11, which goes through a codec and so drops a leading U+FEFF.
std::u32string code_points(const py::str& text) {
  const Py_ssize_t size = PyUnicode_GetLength(text.ptr());
  if (size > 1 << 29) throw std::length_error("the text is too long to be read at once");
  std::u32string result(size, 0);
  if (!PyUnicode_AsUCS4(text.ptr(), reinterpret_cast<Py_UCS4*>(result.data()), size, 0)) {
    throw py::error_already_set();
  }
  return result;
}

py::object to_str(Text text) {
  return owned(PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, text.view().data(), text.size()));
}

py::object to_tuple(Span span, Py_ssize_t shift) {
  py::object pair = owned(PyTuple_New(2));
  PyTuple_SET_ITEM(pair.ptr(), 0, owned(PyLong_FromSsize_t(span.start + shift)).release().ptr());
  PyTuple_SET_ITEM(pair.ptr(), 1, owned(PyLong_FromSsize_t(span.end + shift)).release().ptr());
  PyObject_GC_UnTrack(pair.ptr());  // The collector would find that for itself, at a cost.
  return pair;
}

void require_next(Span span, int earliest, int size) {
  if (span.start < earliest || span.end <= span.start || span.end > size) {
    throw std::invalid_argument("offsets must be in order, and inside the text");
  }
}

std::vector<Span> to_spans(const Offsets& offsets, int size) {
  std::vector<Span> spans;
  for (const auto& [start, end] : offsets) {
    require_next({start, end}, spans.empty() ? 0 : spans.back().end, size);
    spans.push_back({start, end});
  }
  return spans;
}

std::u32string numeral(size_t number) {
  const std::string digits = std::to_string(number);
  return {digits.begin(), digits.end()};
}

// Indexed by `misc_of`.
constexpr std::u32string_view kMisc[] = {U"_", U"SpaceAfter=No", U"Markup=Yes",
                                         U"Markup=Yes|SpaceAfter=No"};

int misc_of(const Word& word) { return 2 * word.is_markup + !word.has_space_after; }

// The sentence's own lines in CoNLL-U. A token's spelling loses any line break within it.
class SourceLines {
 public:
  explicit SourceLines(Text original) : original_(original) {}

  Text write(const Sentence& sentence, size_t id) {
    lines_ = sentence.starts_paragraph ? U"# newpar\n" : U"";
    lines_.append(U"# sent_id = ").append(numeral(id)).append(U"\n# text = ");
    const std::vector<Word>& words = sentence.words;
    bool has_multiword_token = false;
    for (size_t i = 0; i < words.size(); i += words[i].words_in_token) {
      if (i > 0 && words[i - 1].has_space_after)
        add_gap({words[i - 1].token.end, words[i].token.start});
      add_spelling(words[i]);
      has_multiword_token |= words[i].words_in_token > 1;
    }
    // A source keeps multiword lines only among all the others.
    if (has_multiword_token) add_word_lines(words);
    return Text(lines_);
  }

 private:
  void add_spelling(const Word& word) {
    for (const char32_t c : original_[word.token]) {
      if (is(c, kVisible)) {
        lines_.push_back(c);
      } else if (word.form.has(kSpace) && lines_.back() != ' ') {
        lines_.push_back(' ');
      }
    }
  }

  void add_gap(Span span) {
    const Text gap = original_[{span.start, std::max(span.start, span.end)}];
    lines_.append(gap.size() > 0 && gap.skip(0, 0, U" \u00a0") == gap.size() ? gap.view() : U" ");
  }

  void add_word_lines(const std::vector<Word>& words) {
    constexpr std::u32string_view kBlankColumns = U"\t_\t_\t_\t_\t_\t_\t_\t";
    for (size_t i = 0, token_end = 0; i < words.size(); ++i) {
      const Word& word = words[i];
      const bool is_part = word.words_in_token > 1;
      if (is_part && i >= token_end) {
        token_end = i + word.words_in_token;
        lines_.append(U"\n" + numeral(i + 1) + U"-" + numeral(token_end) + U"\t");
        add_spelling(word);
        lines_.append(kBlankColumns).append(kMisc[misc_of(word)]);
      }
      lines_.append(U"\n").append(numeral(i + 1)).append(U"\t").append(word.form.view());
      lines_.append(kBlankColumns).append(kMisc[is_part ? 0 : misc_of(word)]);
    }
  }

  Text original_;
  std::u32string lines_;
};

class Sentences {
 public:
  Sentences(const py::str& text, const Offsets& skipped, const Offsets& hidden,
            const Offsets& whole, const Segmenter* segment, bool one_per_line, bool is_continued,
            Py_ssize_t offset, size_t ordinal)
      : text_(text),
        original_(code_points(text)),
        tokenizer_(Text(original_), {!segment, one_per_line, is_continued},
                   {to_spans(skipped, size()), to_spans(hidden, size()), to_spans(whole, size())},
                   segment ? *segment : Segmenter()),
        source_(Text(original_)),
        offset_(offset),
        ordinal_(ordinal) {
    for (size_t i = 0; i < std::size(kMisc); ++i) misc_[i] = to_str(Text(kMisc[i]));
  }

  py::tuple next() {
    const Sentence* sentence = tokenizer_.next();
    if (!sentence) throw py::stop_iteration();
    const size_t count = sentence->words.size();
    py::list words(count), spans(count), misc(count);
    bool has_misc = false;
    for (size_t i = 0; i < count; ++i) {
      const Word& word = sentence->words[i];
      const int note = word.words_in_token > 1 ? 0 : misc_of(word);
      has_misc |= note != 0;
      PyList_SET_ITEM(words.ptr(), i, composed(word.form).release().ptr());
      PyList_SET_ITEM(spans.ptr(), i, to_tuple(word.span, offset_).release().ptr());
      PyList_SET_ITEM(misc.ptr(), i, misc_[note].inc_ref().ptr());
    }
    const Span span = sentence->span();
    for (; counted_ < span.start; ++counted_) line_ += original_[counted_] == '\n';
    return py::make_tuple(words, spans, has_misc ? py::object(misc) : py::none(),
                          composed(source_.write(*sentence, ++ordinal_)), offset_ + span.start,
                          owned(PyUnicode_Substring(text_.ptr(), span.start, span.end)), line_,
                          sentence->was_cut);
  }

 private:
  int size() const { return static_cast<int>(original_.size()); }

  // In NFC. A long run of marks is normalised in parts.
  py::object composed(Text text) const {
    py::object result = to_str(text);
    if (PyUnicode_IS_ASCII(result.ptr()) || std::ranges::all_of(text, is_stable_in_nfc))
      return result;
    const py::object normalise = py::module_::import("unicodedata").attr("normalize");
    py::list parts;
    for (int start = 0, end = 0, marks = 0; start < text.size(); start = end, marks = 0) {
      while (end < text.size() && marks < kMostMarks)
        marks = is(text[end++], kMark) ? marks + 1 : 0;
      parts.append(normalise("NFC", to_str(text[{start, end}])));
    }
    return py::str().attr("join")(parts);
  }

  py::str text_;
  std::u32string original_;
  Tokenizer tokenizer_;
  SourceLines source_;
  py::object misc_[std::size(kMisc)];
  Py_ssize_t offset_;
  size_t ordinal_;
  int line_ = 0, counted_ = 0;  // the line breaks in so many characters
};

}  // namespace

void bind_text(py::module_& module) {
  module.attr("LONGEST_SENTENCE") = kLongestSentence;
  py::class_<Sentences>(module, "Sentences", py::module_local())
      .def(py::init<const py::str&, const Offsets&, const Offsets&, const Offsets&,
                    const Segmenter*, bool, bool, Py_ssize_t, size_t>(),
           "text"_a, "skipped"_a, "hidden"_a, "whole"_a, "segment"_a, "one_per_line"_a,
           "is_continued"_a, "offset"_a, "ordinal"_a)
      .def("__iter__", [](const py::object& self) { return self; })
      .def("__next__", &Sentences::next);

  module.def("tokenize_utf8", [](const py::bytes& text) {
    py::list sentences;
    for (const auto& [words, spans] : tokenize_utf8(std::string_view(text))) {
      py::list offsets;
      for (const Span span : spans) offsets.append(to_tuple(span, 0));
      sentences.append(py::make_tuple(words, offsets));
    }
    return sentences;
  });
}

}  // namespace pparc::text
