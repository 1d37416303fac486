#include "runtime/file/safetensors.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>

namespace pparc::runtime {
namespace {

static_assert(std::endian::native == std::endian::little, "Arrays are read as they lie.");

constexpr uint64_t kLongestHeader = 100'000'000;  // as in the format's own reader

uint64_t header_size(std::string_view start) {
  uint64_t size;
  std::memcpy(&size, start.data(), sizeof size);
  return size;
}

void require(bool holds, const char* finding) {
  if (!holds) throw std::invalid_argument(finding);
}

ArrayView view_of(const Json& entry, std::span<const std::byte> data) {
  const auto& offsets = entry["data_offsets"].items;
  require(offsets.size() == 2, "an array has no offsets");
  const int64_t start = offsets[0].count(), end = offsets[1].count();
  require(start <= end && end <= std::ssize(data), "an array ends after the file does");

  ArrayView view{entry["dtype"].text, {}, data.subspan(start, end - start)};
  double size = numpy_type(view.type).back() - '0';  // A product of integers might wrap around.
  for (const Json& length : entry["shape"].items) {
    size *= static_cast<double>(view.shape.emplace_back(length.count()));
  }
  require(size == static_cast<double>(view.bytes.size()), "an array does not fill its shape");
  return view;
}

}  // namespace

bool Safetensors::can_start_with(std::string_view start, uint64_t size) {
  return start.size() >= kStartBytes && size >= kStartBytes && start[8] == '{' &&
         header_size(start) <= std::min(size - 8, kLongestHeader);
}

Safetensors::Safetensors(std::string_view file) {
  require(can_start_with(file, file.size()), "it does not start with a whole header");
  const auto data = std::as_bytes(std::span(file).subspan(8 + header_size(file)));
  std::vector<std::pair<const std::byte*, size_t>> places;
  for (Json header = Json::parse(file.substr(8, header_size(file))); Json& entry : header.items) {
    if (entry.key == "__metadata__") {
      metadata = std::move(entry);
      continue;
    }
    const ArrayView& view = arrays[entry.key] = view_of(entry, data);
    places.emplace_back(view.bytes.data(), view.bytes.size());
  }

  std::ranges::sort(places);
  const std::byte* end = data.data();
  for (const auto& [start, size] : places) {
    require(start == end, "its arrays overlap or leave a gap");
    end += size;
  }
  require(end == data.data() + data.size(), "it goes on after its last array");
}

std::string_view numpy_type(std::string_view type) {
  constexpr std::string_view kTypes[][2] = {{"F16", "<f2"},  {"F32", "<f4"}, {"F64", "<f8"},
                                            {"BOOL", "|b1"}, {"I8", "|i1"},  {"I16", "<i2"},
                                            {"I32", "<i4"},  {"I64", "<i8"}, {"U8", "|u1"},
                                            {"U16", "<u2"},  {"U32", "<u4"}, {"U64", "<u8"}};
  for (const auto& [name, spelling] : kTypes) {
    if (name == type) return spelling;
  }
  throw std::invalid_argument("an array has an unknown type");
}

}  // namespace pparc::runtime
