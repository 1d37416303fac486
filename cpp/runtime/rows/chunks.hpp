// How far a PP reaches where there are tags and no tree, as with most rankers.
#pragma once

#include "runtime/decoder/scores.hpp"
#include "runtime/rows/phrases.hpp"

namespace pparc::runtime {

// The preposition, with any others that follow it. Only the tags of `tagged` are read.
Extent marker_from_tags(const Tree& tagged, const PP& pp);

// The PP with the rest of its object's name or amount, and those of `all` that attach inside it.
Extent phrase_from_tags(const Tree& tagged, const PP& pp, std::span<const PP* const> all,
                        Convention convention);

// What UD would call the arc from this head to a PP.
const char* relation_from_tags(const Tree& tagged, int head);

}  // namespace pparc::runtime
