// The English words that the rules of clauses.cpp look for.
#pragma once

#include <string_view>

namespace pparc::runtime::cues {

// clang-format off
inline constexpr std::string_view kRelativePronouns[] = {"that", "which", "who", "whom", "whose"};

// The gap in "the day she wrote" or "where she wrote" is no object.
inline constexpr std::string_view kAdverbials[] = {
    "day", "how", "moment", "place", "reason", "time", "times", "way", "when", "whenever", "where",
    "wherever", "why", "year"};

inline constexpr std::string_view kNegators[] = {
    "n't", "n\xE2\x80\x99t", "neither", "never", "no", "nor", "not", "nowhere", "nt", "without"};
inline constexpr std::string_view kNegativePronouns[] = {
    "neither", "nobody", "none", "noone", "nothing"};

// "Not only" denies nothing.
inline constexpr std::string_view kExclusives[] = {"just", "merely", "only", "simply"};

// Their subject controls a complement, even past an object.
inline constexpr std::string_view kPromising[] = {"promise", "promised", "promises", "promising"};

// They imply that their complement does not happen.
inline constexpr std::string_view kFailing[] = {
    "avoid", "avoided", "avoiding", "avoids", "decline", "declined", "declines", "declining",
    "denied", "denies", "deny", "denying", "fail", "failed", "failing", "fails", "forget",
    "forgets", "forgetting", "forgot", "forgotten", "neglect", "neglected", "neglecting",
    "neglects", "refuse", "refused", "refuses", "refusing", "unable", "unwilling"};

// Negating them leaves their complement standing, as in "She never stopped working".
inline constexpr std::string_view kPresupposing[] = {
    "cease", "ceased", "ceases", "hesitate", "hesitated", "hesitates", "mind", "regret", "stop",
    "stopped", "stops", "wait"};
// clang-format on

}  // namespace pparc::runtime::cues
