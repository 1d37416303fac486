// What a PP means: a scene role of SNACS (Schneider et al. 2018), and the plain role above it.
#pragma once

#include <span>

namespace pparc::runtime {

struct Supersense {
  const char *name, *role;
};

// Model files depend on this order. The supersenses of one role are next to each other.
std::span<const Supersense> all_supersenses();

struct Meaning {
  const Supersense* supersense;  // the likeliest one of the likeliest role
  float role_probability;
};

// Takes a probability for each of `all_supersenses`. A role's is the sum over its own.
Meaning likeliest_meaning(std::span<const float> probabilities);

}  // namespace pparc::runtime
