// Memory that starts on a cache line, so that no load of a kernel straddles two.
#pragma once

#include <cstddef>
#include <vector>

namespace pparc::runtime {

inline constexpr int padded(int size, int multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

template <class T>
class Buffer {
 public:
  // Room for at least `rows` × `width` values. Those that it held stay, and new ones are zero.
  T* reserve(size_t rows, size_t width = 1) {
    const size_t lines = (rows * width * sizeof(T) + sizeof(Line) - 1) / sizeof(Line);
    if (lines > lines_.size()) lines_.resize(lines);
    return data();
  }

  T* data() { return reinterpret_cast<T*>(lines_.data()); }
  const T* data() const { return reinterpret_cast<const T*>(lines_.data()); }

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  std::vector<Line> lines_;
};

}  // namespace pparc::runtime
