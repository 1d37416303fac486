// The words that the rules of clauses.cpp look for. They are English, but for the last few lists.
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
    "n't", "n’t", "neither", "never", "no", "nor", "not", "nowhere", "nt", "without"};
inline constexpr std::string_view kNegativePronouns[] = {
    "neither", "nobody", "none", "noone", "nothing"};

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

// No feature marks the words below, so they are listed for several languages.

// "Not only" denies nothing.
inline constexpr std::string_view kExclusives[] = {
    "alleen", "bara", "bloß", "just", "merely", "nur", "only", "seulement", "simply", "solamente",
    "solo", "soltanto", "só", "sólo", "uniquement", "лише", "просто", "только", "тільки"};

// "not in Paris but in Rome"
inline constexpr std::string_view kContrastives[] = {
    "aber", "ale", "but", "ma", "maar", "mais", "mas", "men", "pero", "sino", "sondern", "utan",
    "а", "але", "но"};

// French "ne ... que" means "only".
inline constexpr std::string_view kNe[] = {"n'", "n’", "ne"};
inline constexpr std::string_view kQue[] = {"qu'", "qu’", "que"};
// clang-format on

}  // namespace pparc::runtime::cues
