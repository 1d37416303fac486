// Every feature of the parser. Saved weights depend on them: a change needs a new model format.
#pragma once

#include "parser/features/feature_set.hpp"

namespace pparc::parser {

extern const Templates kPrunerTemplates;        // head, dependent
extern const Templates kArcTemplates;           // head, dependent
extern const Templates kHookTemplates;          // head, dependent
extern const Templates kSiblingTemplates;       // head, inner, outer
extern const Templates kGrandparentTemplates;   // grandparent, head, dependent
extern const Templates kGrandSiblingTemplates;  // grandparent, head, inner, outer
extern const Templates kLabelTemplates;         // head, dependent

// Only a stacked parser has these. Their roles are head and dependent.
extern const Templates kOpinionArcTemplates;
extern const Templates kOpinionLabelTemplates;

}  // namespace pparc::parser
