// The tokeniser's sentences, as Python's `Sentence` objects.
#include <pybind11/gil_safe_call_once.h>
#include <pybind11/stl.h>

#include <stdexcept>

#include "bindings/attributes.hpp"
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

// Makes the objects of pparc/corpus/sentence.py. Their constructors would take longer than the
// tokeniser does, so they are not called.
class SentenceMaker {
 public:
  static const SentenceMaker& shared() {
    PYBIND11_CONSTINIT static py::gil_safe_call_once_and_store<SentenceMaker> maker;
    return maker.call_once_and_store_result([] { return SentenceMaker(); }).get_stored();
  }

  const py::object& misc(int index) const { return misc_[index]; }

  // `origin` is an `Origin` of pparc/text/tokenising/assembly.py.
  py::object source(const py::tuple& origin, int line_breaks, const py::object& lines,
                    size_t ordinal, Py_ssize_t start, const py::object& written) const {
    const py::object document = origin[0], path = origin[1], language = origin[3], kept = origin[4];
    const py::int_ line(origin[2].cast<Py_ssize_t>() + line_breaks);
    const py::object excerpt = named_tuple(excerpt_, {document, py::int_(start), written, kept});
    return named_tuple(source_, {path, line, lines, columns_, py::int_(ordinal), empty_, empty_,
                                 excerpt, language});
  }

  py::object sentence(py::handle words, py::handle misc, py::handle spans,
                      py::handle source) const {
    const py::object made = allocated(sentence_, 0);
    for (const py::handle name : fields_) py::setattr(made, name, py::none());
    py::setattr(made, interned<"words">(), words);
    py::setattr(made, interned<"misc">(), misc);
    py::setattr(made, interned<"spans">(), spans);
    py::setattr(made, interned<"source">(), source);
    return made;
  }

 private:
  SentenceMaker() {
    const auto module = py::module_::import("pparc.corpus.sentence");
    sentence_ = module.attr("Sentence"), source_ = module.attr("Source");
    excerpt_ = module.attr("Excerpt"), columns_ = module.attr("CONLLU_COLUMNS");
    fields_ = py::tuple(sentence_.attr("__dataclass_fields__"));
    if (py::len(source_.attr("_fields")) != 9 || py::len(excerpt_.attr("_fields")) != 4) {
      throw std::logic_error("bind_text.cpp must give Source and Excerpt all their fields");
    }
    for (size_t i = 0; i < std::size(kMisc); ++i) misc_[i] = to_str(Text(kMisc[i]));
  }

  static py::object allocated(py::handle cls, Py_ssize_t items) {
    auto* const type = reinterpret_cast<PyTypeObject*>(cls.ptr());
    return owned(type->tp_alloc(type, items));
  }

  static py::object named_tuple(py::handle cls, std::initializer_list<py::handle> items) {
    py::object made = allocated(cls, std::ssize(items));
    for (Py_ssize_t i = 0; const py::handle item : items) {
      PyTuple_SET_ITEM(made.ptr(), i++, item.inc_ref().ptr());
    }
    PyObject_GC_UnTrack(made.ptr());  // It holds only plain data, so it is in no cycle.
    return made;
  }

  py::object sentence_, source_, excerpt_, columns_, misc_[std::size(kMisc)];
  py::tuple fields_;
  py::str empty_;
};

Markup to_markup(const py::object& given, int size) {
  if (given.is_none()) return {};
  const auto [skipped, hidden, whole] = given.cast<std::tuple<Offsets, Offsets, Offsets>>();
  return {to_spans(skipped, size), to_spans(hidden, size), to_spans(whole, size)};
}

class Sentences {
 public:
  Sentences(const py::str& text, const py::object& markup, const py::object& segment,
            bool one_per_line, Py_ssize_t offset, size_t ordinal, py::tuple origin)
      : text_(text),
        original_(code_points(text)),
        tokenizer_(Text(original_), {segment.is_none(), one_per_line, offset > 0},
                   to_markup(markup, size()),
                   segment.is_none() ? Segmenter() : segment.cast<const Segmenter&>()),
        source_(Text(original_)),
        origin_(std::move(origin)),
        offset_(offset),
        ordinal_(ordinal) {}

  py::tuple take() {
    constexpr size_t kMostAtOnce = 64;
    py::list taken;
    bool has_cut = false;
    const Sentence* sentence = nullptr;
    while (taken.size() < kMostAtOnce && (sentence = tokenizer_.next())) {
      taken.append(to_python(*sentence));
      has_cut |= sentence->was_cut;
    }
    return py::make_tuple(taken, has_cut, !sentence);
  }

 private:
  int size() const { return static_cast<int>(original_.size()); }

  py::object to_python(const Sentence& sentence) {
    const SentenceMaker& maker = SentenceMaker::shared();
    const size_t count = sentence.words.size();
    py::list words(count), spans(count), misc(count);
    bool has_misc = false;
    for (size_t i = 0; i < count; ++i) {
      const Word& word = sentence.words[i];
      const int note = word.words_in_token > 1 ? 0 : misc_of(word);
      has_misc |= note != 0;
      PyList_SET_ITEM(words.ptr(), i, composed(word.form).release().ptr());
      PyList_SET_ITEM(spans.ptr(), i, to_tuple(word.span, offset_).release().ptr());
      PyList_SET_ITEM(misc.ptr(), i, maker.misc(note).inc_ref().ptr());
    }
    // Strings and numbers make no cycles, and the collector would visit each of them many times.
    for (const py::list* column : {&words, &spans, &misc}) PyObject_GC_UnTrack(column->ptr());

    const Span span = sentence.span();
    for (; counted_ < span.start; ++counted_) line_ += original_[counted_] == '\n';
    const py::object lines = composed(source_.write(sentence, ordinal_ + 1));
    const py::object written = owned(PyUnicode_Substring(text_.ptr(), span.start, span.end));
    const py::object source =
        maker.source(origin_, line_, lines, ordinal_++, offset_ + span.start, written);
    return maker.sentence(words, has_misc ? py::object(misc) : py::none(), spans, source);
  }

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
  py::tuple origin_;
  Py_ssize_t offset_;
  size_t ordinal_;
  int line_ = 0, counted_ = 0;  // the line breaks in so many characters
};

}  // namespace

void bind_text(py::module_& module) {
  module.attr("LONGEST_SENTENCE") = kLongestSentence;
  py::class_<Sentences>(module, "Sentences", py::module_local())
      .def(py::init<const py::str&, const py::object&, const py::object&, bool, Py_ssize_t, size_t,
                    py::tuple>())
      .def("take", &Sentences::take);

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
