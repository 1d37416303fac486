#include "runtime/file/sha256.hpp"

#include <bit>

#if defined(__x86_64__) && defined(__GNUC__)
#define PPARC_SHA_INSTRUCTIONS
#include <cpuid.h>
#include <immintrin.h>
#endif

namespace pparc::runtime {
namespace {

constexpr size_t kBlockBytes = 64;
constexpr uint32_t kRoundConstants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

void compress_plainly(Sha256::State& state, const char* block) {
  using std::rotr;
  uint32_t schedule[64];
  for (int i = 0; i < 16; ++i) {
    const auto* const bytes = reinterpret_cast<const uint8_t*>(block) + 4 * i;
    schedule[i] = uint32_t{bytes[0]} << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
  }
  for (int i = 16; i < 64; ++i) {
    const uint32_t early = schedule[i - 15], late = schedule[i - 2];
    schedule[i] = schedule[i - 16] + (rotr(early, 7) ^ rotr(early, 18) ^ early >> 3) +
                  schedule[i - 7] + (rotr(late, 17) ^ rotr(late, 19) ^ late >> 10);
  }
  auto [a, b, c, d, e, f, g, h] = state;
  for (int i = 0; i < 64; ++i) {
    const uint32_t first = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + (g ^ (e & (f ^ g))) +
                           kRoundConstants[i] + schedule[i];
    const uint32_t second = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) | (c & (a | b)));
    h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
  }
  for (int i = 0; const uint32_t word : {a, b, c, d, e, f, g, h}) state[i++] += word;
}

#ifdef PPARC_SHA_INSTRUCTIONS
bool has_sha_instructions() {
  unsigned a, b, c, d;
  return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_SHA);
}

// Uses the processor's SHA instructions, four rounds at a time. Without them, the checksum would
// take most of the time of opening a model.
[[gnu::target("sha,sse4.1")]] void compress_quickly(Sha256::State& state, const char* block) {
  const __m128i big_endian = _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203);
  __m128i abef = _mm_set_epi32(state[0], state[1], state[4], state[5]);
  __m128i cdgh = _mm_set_epi32(state[2], state[3], state[6], state[7]);
  __m128i words[16];
#pragma GCC unroll 16
  for (int i = 0; i < 16; ++i) {
    if (i < 4) {
      words[i] = _mm_shuffle_epi8(_mm_loadu_si128((const __m128i*)block + i), big_endian);
    } else {
      const __m128i partial = _mm_add_epi32(_mm_sha256msg1_epu32(words[i - 4], words[i - 3]),
                                            _mm_alignr_epi8(words[i - 1], words[i - 2], 4));
      words[i] = _mm_sha256msg2_epu32(partial, words[i - 1]);
    }
    const __m128i sums =
        _mm_add_epi32(words[i], _mm_loadu_si128((const __m128i*)kRoundConstants + i));
    cdgh = _mm_sha256rnds2_epu32(cdgh, abef, sums);
    abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_shuffle_epi32(sums, 0x0e));
  }
  uint32_t lanes[8];
  _mm_storeu_si128((__m128i*)lanes, abef);
  _mm_storeu_si128((__m128i*)lanes + 1, cdgh);
  for (int i = 0; const int lane : {3, 2, 7, 6, 1, 0, 5, 4}) state[i++] += lanes[lane];
}
#endif

}  // namespace

Sha256::Sha256([[maybe_unused]] bool is_plain) : compress_(compress_plainly) {
#ifdef PPARC_SHA_INSTRUCTIONS
  if (!is_plain && has_sha_instructions()) compress_ = compress_quickly;
#endif
}

void Sha256::add(std::string_view bytes) {
  size_ += bytes.size();
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, kBlockBytes - pending_.size());
    bytes.remove_prefix(part.size());
    if (part.size() == kBlockBytes) {
      compress_(state_, part.data());
    } else if (pending_.append(part).size() == kBlockBytes) {
      compress_(state_, pending_.data());
      pending_.clear();
    }
  }
}

std::string Sha256::finish() {
  std::string padding = "\x80";
  padding.append((2 * kBlockBytes - 9 - pending_.size()) % kBlockBytes, '\0');
  for (int shift = 56; shift >= 0; shift -= 8) padding += static_cast<char>(8 * size_ >> shift);
  add(padding);

  std::string digits;
  for (const uint32_t word : state_) {
    for (int shift = 28; shift >= 0; shift -= 4) digits += "0123456789abcdef"[word >> shift & 15];
  }
  return digits;
}

}  // namespace pparc::runtime
