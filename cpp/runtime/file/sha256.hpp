// SHA-256 (FIPS 180-4), for a model file's checksum. It is written here so that the C library
// needs no other library.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace pparc::runtime {

class Sha256 {
 public:
  using State = std::array<uint32_t, 8>;

  // With `is_plain` it leaves the processor's SHA instructions alone.
  explicit Sha256(bool is_plain);

  void add(std::string_view bytes);

  // Returns the digest in hexadecimal. No more bytes may be added afterwards.
  std::string finish();

 private:
  void (*compress_)(State& state, const char* block);
  State state_{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
               0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  std::string pending_;  // the bytes that do not yet fill a block
  uint64_t size_ = 0;
};

}  // namespace pparc::runtime
