#include "parser/tagging/greedy_tagger.hpp"

#include <array>
#include <utility>

#include "parser/learning/classifier.hpp"

namespace pparc::parser {
namespace {

template <class Weight>
class GreedyTagger {
 public:
  GreedyTagger(const TaggerInput& input, WeightTable<Weight> weights)
      : input_(input), classifier_(weights) {}

  // Calls chosen(word, class) for each word of the sentence, numbered as in the whole input.
  template <class Chosen>
  void run(int64_t sentence, FeatureDropout& dropout, Chosen&& chosen) {
    begin_ = input_.sentences.starts[sentence], end_ = input_.sentences.starts[sentence + 1];
    Hash last = 0, before_last = 0;
    for (int word = begin_; word < end_; ++word) {
      const int classes = input_.group_sizes[input_.groups[word]];
      features_ =
          std::span(buffer_).first(classes > 1 ? extract(word, last, before_last, dropout) : 0);
      const int choice = classifier_.choose(features_, classes, [](int) { return true; });
      chosen(word, choice);
      before_last = std::exchange(last, combine(group(word), choice));
    }
  }

  void learn(int gold, SparseGradient& gradient) const {
    classifier_.learn(features_, gold, gradient);
  }

 private:
  bool inside(int word) const { return begin_ <= word && word < end_; }
  Hash group(int word) const { return inside(word) ? mix(input_.groups[word] + 1) : 0; }
  const Form& form(int word) const {
    static constexpr Form kOutside{};
    return inside(word) ? input_.forms[word] : kOutside;
  }

  Hash hinted_label(int word) const { return inside(word) ? input_.hints[word].label : 0; }

  // Fills `buffer_`, and returns the number of features.
  size_t extract(int at, Hash last, Hash before_last, FeatureDropout& dropout) {
    const Form &here = form(at), &previous = form(at - 1), &next = form(at + 1);
    Hash salt = group(at);
    size_t count = 0;
    const auto add = [&](auto... parts) {
      salt += 0x632be5abu;
      buffer_[count] = combine(salt, parts...);
      count += !dropout.drops();
    };
    add();
    add(here.word);
    add(here.word, here.shape);
    add(here.shape, at == begin_);
    for (const Hash prefix : here.prefixes) add(prefix);
    for (const Hash suffix : here.suffixes) add(suffix);
    add(here.coarse_cluster);
    add(here.fine_cluster);
    add(here.coarse_cluster, here.shape);
    add(here.coarse_cluster, here.suffixes[1]);

    add(last);
    add(last, before_last);
    add(last, here.word);
    add(last, before_last, here.word);
    add(last, here.suffixes[1]);
    add(last, here.shape);
    add(last, next.word);
    add(last, next.coarse_cluster);
    add(last, form(at - 2).word);

    for (const Form* neighbour : {&previous, &next}) {
      add(neighbour->word);
      add(neighbour->word, here.word);
      add(neighbour->suffixes[2]);
      add(neighbour->fine_cluster);
      add(neighbour->coarse_cluster, here.word);
      add(neighbour->shape, here.shape);
    }
    add(next.suffixes[1], here.word);
    add(next.shape, here.word);
    add(previous.shape, here.shape, next.shape);
    for (const Form* farther : {&form(at - 2), &form(at + 2)}) {
      add(farther->word);
      add(farther->word, here.word);
      add(farther->coarse_cluster);
    }
    if (input_.group_sizes.size() > 1) {
      add(group(at + 1));
      add(group(at + 1), here.word);
      add(group(at + 1), group(at + 2));
      add(group(at + 1), last);
      add(group(at - 1), group(at - 2), group(at - 3));
      add(form(at - 3).word);
    }
    if (!input_.hints.empty()) {
      const auto [label, context] = input_.hints[at];
      // One copy would learn too slowly, and the features of single words would do its work.
      for (int copy = 0; copy < 6; ++copy) add(label), add(context);
      add(label, here.word);
      add(label, here.suffixes[1]);
      add(label, here.shape);
      add(label, context);
      add(label, context, here.word);
      add(label, hinted_label(at - 1));
      add(label, hinted_label(at + 1));
    }
    return count;
  }

  const TaggerInput& input_;
  Classifier<Weight> classifier_;
  std::array<Hash, 80> buffer_{};
  std::span<const Hash> features_;
  int begin_ = 0, end_ = 0;
};

}  // namespace

void tag(const TaggerInput& input, WeightTable<Quantised> weights, int threads, const Poll& poll,
         std::span<int32_t> classes) {
  parallel_for(input.sentences.count(), 64, threads, poll, [&](int, int64_t begin, int64_t end) {
    GreedyTagger tagger(input, weights);
    FeatureDropout none;
    for (int64_t sentence = begin; sentence < end; ++sentence) {
      tagger.run(sentence, none, [&](int word, int choice) { classes[word] = choice; });
    }
  });
}

void train_tagger(const TaggerInput& input, std::span<const int32_t> gold, AveragedAdaGrad& trainer,
                  const Poll& poll) {
  trainer.run_epoch(input.sentences, poll, [&](const InterruptCheck&) {
    return [&, tagger = GreedyTagger(input, trainer.weights())](
               int64_t sentence, FeatureDropout& dropout, SparseGradient& gradient) mutable {
      tagger.run(sentence, dropout, [&](int word, int) {
        if (gold[word] >= 0) tagger.learn(gold[word], gradient);
      });
    };
  });
}

}  // namespace pparc::parser
