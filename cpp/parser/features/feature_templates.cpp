#include "parser/features/feature_templates.hpp"

namespace pparc::parser {

// clang-format off

// Scored for every pair of words, so they are few.
const Templates kPrunerTemplates = {
  {Direction, {
    {{{Lemma}, {Lemma}}}, {{{Cluster}, {Cluster}}}, {{{Morphology}, {Morphology}}},
    {{{Lemma}, {Tag, PreviousWord}}}, {{{Tag}, {Tag, NextWord}}},
    {{{Tag, NextTag}, {Tag, PreviousTag}}}, {{{Tag, PreviousTag}, {Tag, PreviousTag}}},
    {{{Tag, NextTag}, {Tag, NextTag}}}, {{{Tag, PreviousTag}, {Tag, NextTag}}}, {{{Lemma}, {Tag}}},
    {{{Tag}, {Word, Tag}}}, {{{Fine, PreviousFine}, {Tag}}}, {{{Tag}, {Fine, PreviousFine}}},
    {{{Tag}, {Fine, NextFine}}}, {{{Fine}, {Tag, PreviousTag, SecondPreviousTag}}},
    {{{Tag}, {Tag, PreviousWord}}}, {{{Tag, PreviousWord}, {Tag}}},
  }},
  {Distance, {
    {{{Fine}, {Fine}}}, {{{Tag}, {Tag}}}, {{{Tag}, {Word}}}, {{{Tag}, {Tag, PreviousTag, NextTag}}},
    {{{Tag, PreviousTag, NextTag}, {Tag}}},
  }},
  {Gap, {
    {{{Tag}, {Tag}}}, {{{Fine}, {Fine}}}, {{{Tag}, {Tag, PreviousTag}}},
  }},
  {SameTags, {
    {{{Tag}, {Tag}}}, {{{Fine}, {Fine}}}, {{{Tag}, {Word}}},
  }},
  {Nominals, {
    {{{Tag}, {Tag}}},
  }},
};

// `Marker` and the other atoms of a tree come from the pruner's guesses. `Extra` is its log-odds.
const Templates kArcTemplates = {
  {Plain, {
    {{{Lemma}, {Lemma}}}, {{{Word}, {Tag}}}, {{{Tag}, {Word}}}, {{{FineCluster}, {FineCluster}}},
  }},
  {Direction, {
    {{{Word}, {}}}, {{{Lemma}, {Fine}}}, {{{Word, Tag}, {Tag}}}, {{{Tag}, {Word, Tag}}},
    {{{Fine}, {Lemma}}}, {{{Fine}, {Fine}}}, {{{Morphology}, {Morphology}}}, {{{Word}, {Word}}},
    {{{Lemma}, {Lemma, Tag}}}, {{{Morphology}, {Tag}}}, {{{Tag}, {Morphology}}},
    {{{FineCluster}, {Tag}}}, {{{Tag}, {FineCluster}}}, {{{Cluster}, {Cluster}}},
    {{{Lemma}, {Cluster}}}, {{{Cluster}, {Lemma}}}, {{{Suffix, Tag}, {Tag}}},
    {{{Tag}, {Suffix, Tag}}}, {{{Shape, Tag}, {Shape, Tag}}},
    {{{Tag, NextTag}, {Tag, PreviousTag}}}, {{{Tag, PreviousTag}, {Tag, PreviousTag}}},
    {{{Tag, NextTag}, {Tag, NextTag}}}, {{{Tag, PreviousTag}, {Tag, NextTag}}},
    {{{Fine, NextFine}, {Fine, PreviousFine}}}, {{{Fine, PreviousFine}, {Fine, PreviousFine}}},
    {{{Fine, NextFine}, {Fine, NextFine}}}, {{{Fine, PreviousFine}, {Fine, NextFine}}},
    {{{Fine, PreviousFine}, {Fine}}}, {{{Fine, NextFine}, {Fine}}},
    {{{Fine}, {Fine, PreviousFine}}}, {{{Fine}, {Fine, NextFine}}}, {{{Tag, PreviousWord}, {Tag}}},
    {{{Tag, NextWord}, {Tag}}}, {{{Tag}, {Tag, PreviousWord}}}, {{{Tag}, {Tag, NextWord}}},
    {{{Lemma}, {Tag, PreviousWord}}}, {{{Tag, PreviousWord}, {Tag, PreviousWord}}},
    {{{Tag, NextWord}, {Word}}}, {{{Tag, PreviousWord}, {Word}}}, {{{Lemma, NextTag}, {Tag}}},
    {{{Lemma, PreviousTag}, {Tag}}}, {{{Tag}, {Word, NextTag}}}, {{{Tag}, {Word, PreviousTag}}},
    {{{Tag}, {Tag, PreviousTag, SecondPreviousTag}}}, {{{Tag}, {Tag, NextTag, SecondNextTag}}},
    {{{Tag, PreviousTag, SecondPreviousTag}, {Tag}}}, {{{Tag, NextTag, SecondNextTag}, {Tag}}},
    {{{Tag, PreviousTag, NextTag}, {Tag, PreviousTag, NextTag}}},
  }},
  {Distance, {
    {{{}, {}}}, {{{Tag}, {}}}, {{{}, {Tag}}}, {{{Tag}, {Tag}}}, {{{Fine}, {Fine}}},
    {{{Lemma}, {Tag}}}, {{{Tag}, {Word}}}, {{{Lemma}, {}}}, {{{}, {Word}}},
    {{{Function}, {Function}}}, {{{Cluster}, {Tag}}}, {{{Tag}, {Cluster}}},
    {{{Tag, NextTag}, {Tag, PreviousTag}}}, {{{Tag, PreviousTag}, {Tag, PreviousTag}}},
    {{{Tag, NextTag}, {Tag, NextTag}}}, {{{Tag, PreviousTag}, {Tag, NextTag}}},
    {{{Tag, PreviousTag}, {Tag}}}, {{{Tag, NextTag}, {Tag}}}, {{{Tag}, {Tag, PreviousTag}}},
    {{{Tag}, {Tag, NextTag}}},
  }},
  {Gap, {
    {{{Tag}, {Tag}}}, {{{Fine}, {Fine}}}, {{{Tag}, {Word}}}, {{{Tag}, {Tag, PreviousTag}}},
    {{{Tag, PreviousTag}, {Tag}}}, {{{Tag}, {Tag, NextTag}}},
  }},
  {SameTags, {
    {{{Tag}, {Tag}}}, {{{Fine}, {Fine}}}, {{{Tag}, {Word}}}, {{{Lemma}, {Tag}}},
    {{{Tag}, {Tag, PreviousTag}}}, {{{Tag, PreviousTag}, {Tag}}}, {{{Tag}, {Tag, PreviousWord}}},
  }},
  {Nominals, {
    {{{Tag}, {Tag}}}, {{{Fine}, {Fine}}}, {{{Lemma}, {Tag}}}, {{{Tag}, {Tag, PreviousTag}}},
  }},
  {Agreement, {
    {{{Tag}, {Tag}}}, {{{Function}, {Function}}},
  }},
  {Direction, {
    {{{Lemma}, {Tag, Marker}}}, {{{Tag}, {Tag, Marker}}}, {{{FineCluster}, {Marker}}},
    {{{Cluster}, {Marker}}}, {{{Lemma}, {Lemma, Marker}}}, {{{Tag}, {Cluster, Marker}}},
    {{{Tag, Marker}, {Tag, Marker}}}, {{{Tag, Marker}, {Tag}}}, {{{Tag}, {Tag, FirstTag}}},
    {{{Tag, FirstTag}, {Tag, FirstTag}}}, {{{Tag}, {Tag, DependentTags}}},
    {{{Tag, DependentTags}, {Tag}}}, {{{Tag, LastTag}, {Tag}}}, {{{Tag}, {Tag, LastTag}}},
    {{{Tag}, {Tag, FirstWord}}}, {{{Tag, FirstWord}, {Tag}}},
  }},
  {Distance, {
    {{{Tag}, {Tag, Marker}}}, {{{Tag}, {Tag, FirstTag}}},
  }},
  {Gap, {
    {{{Tag}, {Tag, FirstTag}}},
  }},
  {Extra, {
    {{{}, {}}}, {{{}, {Tag}}}, {{{Tag}, {Tag}}},
  }},
};

// Each is joined with the hook's feature, which is in every link.
const Templates kHookTemplates = {
  {Plain, {
    {{{}, {}}}, {{{Tag}, {}}}, {{{}, {Tag}}}, {{{Tag}, {Tag}}},
  }},
  {Direction, {
    {{{}, {}}}, {{{Fine}, {}}},
  }},
  {Distance, {
    {{{}, {}}},
  }},
  {Extra, {
    {{{}, {}}},
  }},
};

const Templates kSiblingTemplates = {
  {Direction, {
    {{{Tag}, {Tag}, {Tag}}}, {{{Fine}, {Fine}, {Fine}}}, {{{}, {Fine}, {Fine}}},
    {{{Lemma}, {Tag}, {Tag}}}, {{{Tag}, {Word}, {Tag}}}, {{{Tag}, {Tag}, {Word}}},
    {{{}, {Word}, {Word}}}, {{{}, {Word}, {Tag}}}, {{{}, {Tag}, {Word}}}, {{{Lemma}, {}, {Tag}}},
    {{{Lemma}, {Tag}, {}}}, {{{Lemma}, {Word}, {Tag}}}, {{{Lemma}, {Tag}, {Word}}},
    {{{Function}, {Function}, {Function}}}, {{{Cluster}, {Tag}, {Tag}}},
    {{{Tag}, {Cluster}, {Tag}}}, {{{Tag}, {Tag}, {Cluster}}}, {{{}, {Cluster}, {Cluster}}},
    {{{Tag}, {Tag, NextTag}, {Tag}}}, {{{Tag}, {Tag, PreviousTag}, {Tag}}},
    {{{Tag}, {Tag}, {Tag, PreviousTag}}}, {{{Tag}, {Tag}, {Tag, NextTag}}},
    {{{Tag, PreviousTag}, {Tag}, {Tag}}}, {{{Tag, NextTag}, {Tag}, {Tag}}},
  }},
  {Distance, {
    {{{Tag}, {Tag}, {Tag}}}, {{{}, {Tag}, {Tag}}}, {{{Tag}, {Word}, {Tag}}},
    {{{Tag}, {Tag}, {Word}}},
  }},
  {Agreement, {
    {{{Tag}, {Tag}, {Tag}}},
  }},
};

const Templates kGrandparentTemplates = {
  {Direction, {
    {{{Tag}, {Tag}, {Tag}}}, {{{Fine}, {Fine}, {Fine}}}, {{{Fine}, {}, {Fine}}},
    {{{Lemma}, {Tag}, {Tag}}}, {{{Tag}, {Lemma}, {Tag}}}, {{{Tag}, {Tag}, {Word}}},
    {{{Lemma}, {}, {Word}}}, {{{Lemma}, {Tag}, {Word}}}, {{{Tag}, {Lemma}, {Word}}},
    {{{Fine}, {Tag}, {Word}}}, {{{Lemma}, {Lemma}, {Word}}}, {{{FineCluster}, {Tag}, {Word}}},
    {{{Cluster}, {Tag}, {Word}}}, {{{Tag}, {Cluster}, {Word}}}, {{{Cluster}, {Cluster}, {Word}}},
    {{{Word}, {}, {Tag}}}, {{{Function}, {Function}, {Function}}},
    {{{Tag, PreviousTag}, {Tag}, {Tag}}}, {{{Tag, NextTag}, {Tag}, {Tag}}},
    {{{Tag}, {Tag}, {Tag, PreviousTag}}}, {{{Tag}, {Tag}, {Tag, NextTag}}},
    {{{Tag}, {Tag, PreviousTag}, {Tag}}}, {{{Tag}, {Tag, NextTag}, {Tag}}},
  }},
  {Distance, {
    {{{Tag}, {Tag}, {Tag}}}, {{{Tag}, {Tag}, {Word}}},
  }},
};

const Templates kGrandSiblingTemplates = {
  {Direction, {
    {{{Tag}, {Tag}, {Tag}, {Tag}}}, {{{Fine}, {Fine}, {Fine}, {Fine}}},
    {{{Tag}, {Tag}, {Word}, {Tag}}}, {{{Tag}, {Tag}, {Tag}, {Word}}},
    {{{Lemma}, {Tag}, {Tag}, {Tag}}}, {{{Tag}, {}, {Tag}, {Tag}}},
  }},
};

// Labels are chosen once the tree is known, so they may look at all of it.
const Templates kLabelTemplates = {
  {Direction, {
    {{{}, {}}}, {{{}, {Word}}}, {{{}, {Lemma}}}, {{{}, {Fine}}}, {{{}, {Morphology}}},
    {{{}, {Suffix}}}, {{{}, {FineCluster}}}, {{{}, {Cluster, Tag}}}, {{{}, {Shape, Tag}}},
    {{{Lemma}, {}}}, {{{Fine}, {}}}, {{{FineCluster}, {Tag}}}, {{{Lemma}, {Tag}}},
    {{{Tag}, {Word}}}, {{{Fine}, {Fine}}}, {{{Morphology}, {Tag}}}, {{{Lemma}, {Lemma}}},
    {{{Cluster}, {Cluster}}}, {{{Tag}, {Tag, PreviousTag}}}, {{{Tag}, {Tag, NextTag}}},
    {{{}, {Tag, PreviousWord}}}, {{{}, {Tag, NextWord}}}, {{{Tag, PreviousTag}, {Tag}}},
    {{{Tag}, {Tag, Marker}}}, {{{Lemma}, {Marker}}}, {{{}, {Lemma, Marker}}},
    {{{Tag}, {Tag, FirstTag}}}, {{{Tag}, {Tag, FirstWord}}}, {{{Tag}, {Tag, LastTag}}},
    {{{Tag}, {Tag, DependentTags}}}, {{{Tag, DependentTags}, {Tag}}}, {{{Tag, HeadTag}, {Tag}}},
    {{{Tag, Marker}, {Tag}}}, {{{Tag}, {Tag, InnerTag}}}, {{{Tag}, {Tag, OuterTag}}},
    {{{Lemma}, {Tag, OuterTag}}}, {{{Lemma}, {Tag, InnerTag}}},
    {{{Tag}, {Tag, InnerTag, OuterTag}}}, {{{Tag, FirstTag}, {Fine}}},
    {{{Shape, Tag}, {Shape, Tag}}},
  }},
  {Distance, {
    {{{Tag}, {Tag}}},
  }},
  {Agreement, {
    {{{Tag}, {Tag}}},
  }},
};

// In both lists, `Extra` is the two words' kinship in the stacked model's tree.
const Templates kOpinionArcTemplates = {
  {Extra, {
    {{{}, {}}}, {{{}, {OpinionRelation}}}, {{{OpinionRelation}, {}}},
    {{{OpinionRelation}, {OpinionRelation}}}, {{{Tag}, {OpinionRelation}}},
    {{{OpinionRelation}, {Tag}}}, {{{OpinionTag}, {OpinionTag}}},
    {{{}, {OpinionRelation, OpinionAbove}}}, {{{Tag}, {Tag, OpinionRelation}}},
    {{{OpinionRelation}, {OpinionRelation, OpinionAbove}}}, {{{}, {Word, OpinionRelation}}},
    {{{Lemma}, {OpinionRelation}}}, {{{OpinionRelation}, {Word}}},
    {{{Word, OpinionRelation}, {}}},
  }},
  {Distance, {
    {{{OpinionRelation}, {OpinionRelation}}},
  }},
};

const Templates kOpinionLabelTemplates = {
  {Plain, {
    {{{}, {OpinionRelation}}}, {{{}, {OpinionRelation, Tag}}}, {{{}, {OpinionRelation, Lemma}}},
    {{{}, {OpinionRelation, Marker}}}, {{{Lemma}, {OpinionRelation}}},
    {{{Lemma}, {OpinionRelation, Marker}}}, {{{}, {OpinionRelation, Function}}},
  }},
  {Extra, {
    {{{}, {OpinionRelation}}}, {{{OpinionRelation}, {OpinionRelation}}},
    {{{}, {OpinionRelation, OpinionAbove}}}, {{{Tag}, {OpinionRelation}}},
    {{{Tag}, {OpinionRelation, Tag}}}, {{{OpinionTag}, {OpinionTag}}}, {{{OpinionRelation}, {Tag}}},
  }},
};

// clang-format on

}  // namespace pparc::parser
