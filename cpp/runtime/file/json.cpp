#include "runtime/file/json.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>

namespace pparc::runtime {
namespace {

constexpr int kDeepestJson = 64;
constexpr size_t kMostJsonValues = 1 << 20;

template <class Integer>
bool read_integer(std::string_view digits, Integer& value, int base) {
  const char* const end = digits.data() + digits.size();
  const auto result = std::from_chars(digits.data(), end, value, base);
  return result.ec == std::errc() && result.ptr == end;
}

class JsonParser {
 public:
  explicit JsonParser(std::string_view text) : rest_(text) {}

  Json document() {
    Json root = value(0);
    skip_spaces();
    expect(rest_.empty());
    return root;
  }

 private:
  Json value(int depth) {
    expect(depth < kDeepestJson && ++n_values_ < kMostJsonValues);
    Json found;
    if (accept('"')) {
      found.text = string();
    } else if (accept('[')) {
      for (bool is_first = true; has_next(']', is_first); is_first = false) {
        found.items.push_back(value(depth + 1));
      }
    } else if (accept('{')) {
      for (bool is_first = true; has_next('}', is_first); is_first = false) {
        expect(accept('"'));
        std::string key = string();
        expect(accept(':'));
        found.items.emplace_back(value(depth + 1)).key = std::move(key);
      }
    } else {
      found.text = take(std::min(rest_.find_first_of(",]} \t\r\n"), rest_.size()));
      expect(!found.text.empty());
    }
    return found;
  }

  bool has_next(char closer, bool is_first) {
    if (accept(closer)) return false;
    expect(is_first || accept(','));
    return true;
  }

  // Reads a string whose opening quote has been read.
  std::string string() {
    std::string text;
    while (true) {
      text += take(rest_.find_first_of("\"\\"));
      if (take(1) == "\"") return text;
      text += escaped();
    }
  }

  // Only ASCII names are ever looked up, so a \u escape outside ASCII becomes a question mark.
  char escaped() {
    constexpr std::string_view kLetters = "\"\\/bfnrt", kMeanings = "\"\\/\b\f\n\r\t";
    const char letter = take(1)[0];
    if (const size_t at = kLetters.find(letter); at != kLetters.npos) return kMeanings[at];
    unsigned code = 0;
    expect(letter == 'u' && read_integer(take(4), code, 16));
    return code < 0x80 ? static_cast<char>(code) : '?';
  }

  bool accept(char sign) {
    skip_spaces();
    return rest_.starts_with(sign) && !take(1).empty();
  }

  void skip_spaces() { take(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  std::string_view take(size_t size) {
    expect(size <= rest_.size());
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  static void expect(bool holds) {
    if (!holds) throw std::invalid_argument("its header is not valid JSON");
  }

  std::string_view rest_;
  size_t n_values_ = 0;
};

}  // namespace

Json Json::parse(std::string_view text) { return JsonParser(text).document(); }

const Json& Json::operator[](std::string_view name) const {
  static const Json kMissing;
  const auto found = std::ranges::find(items, name, &Json::key);
  return found == items.end() ? kMissing : *found;
}

int64_t Json::count() const {
  int64_t value = 0;
  if (!read_integer(text, value, 10) || value < 0) {
    throw std::invalid_argument("its header has a size or an offset that is no count");
  }
  return value;
}

}  // namespace pparc::runtime
