// A complete graph-based parser: alone, with pparc's PP features, and stacked on a pparc model.
//
//   c++ -std=c++20 -O2 graph_parser.cpp $(pkg-config --cflags --libs pparc) -o graph_parser
//   ./graph_parser MODEL train.conllu test.conllu [LANGUAGE]
//
// MODEL is the path that `pparc info balanced` shows, or that of any other model which parses.
//
// An averaged perceptron scores each arc, Eisner's algorithm finds the best projective tree, and a
// second perceptron labels it. The lines marked `pparc` are all that the hook adds.

#include <pparc.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <random>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

struct Word {
  std::string form, tag, relation;
  int head;
  uint64_t form_hash, tag_hash;
};

struct Sentence {
  std::vector<Word> words{Word{}};  // The first is the root.
  std::vector<pparc_feature> rows;  // pparc

  int size() const { return static_cast<int>(words.size()); }

  std::vector<const char*> forms() const {
    std::vector<const char*> found;
    for (int i = 1; i < size(); ++i) found.push_back(words[i].form.c_str());
    return found;
  }
};

using Treebank = std::vector<Sentence>;
using Scores = std::vector<std::vector<float>>;  // [dependent][head]

uint64_t mix(uint64_t hash, uint64_t value) {
  return (hash ^ hash >> 29 ^ value) * 0x9e3779b97f4a7c15;
}

uint64_t hash_in_lower_case(const std::string& text) {
  uint64_t hash = 1;
  for (const unsigned char c : text) hash = mix(hash, std::tolower(c));
  return hash;
}

Treebank read_conllu(const std::string& path) {
  std::ifstream file(path);
  Treebank treebank;
  for (std::string line; std::getline(file, line);) {
    std::vector<std::string> column;
    std::istringstream fields(line);
    for (std::string field; std::getline(fields, field, '\t');) column.push_back(field);
    // Pass over comments, multiword tokens and empty nodes.
    if (column.size() != 10 || column[0].find_first_not_of("0123456789") != line.npos) continue;
    if (treebank.empty() || column[0] == "1") treebank.emplace_back();
    treebank.back().words.push_back({column[1], column[3], column[7], std::atoi(column[6].c_str()),
                                     hash_in_lower_case(column[1]), hash_in_lower_case(column[3])});
  }
  if (treebank.empty()) throw std::runtime_error(path + ": found no sentences in CoNLL-U");
  for (const Sentence& sentence : treebank) {
    for (const Word& word : sentence.words) {
      if (word.head < 0 || word.head >= sentence.size()) {
        throw std::runtime_error(path + ": the head of " + word.form + " is not in its sentence");
      }
    }
  }
  return treebank;
}

// pparc: a parser may do this once for its training set, and then for each sentence as it comes.
void add_hook_features(pparc_context* context, unsigned flags, Treebank& treebank) {
  for (Sentence& sentence : treebank) {
    const std::vector<const char*> forms = sentence.forms();
    const pparc_feature* rows;
    size_t n_rows;
    if (pparc_features(context, forms.data(), forms.size(), flags, &rows, &n_rows) != PPARC_OK) {
      throw std::runtime_error(pparc_error(context));
    }
    sentence.rows.assign(rows, rows + n_rows);  // The context's next call overwrites its own.
  }
}

constexpr int kHashBits = 22;

// Calls `visit` with the index of each of the parser's own features of an arc.
void for_each_feature(const Sentence& sentence, int d, int h, auto visit) {
  constexpr std::array kDistances{-10, -5, -3, -2, -1, 0, 2, 3, 4, 6, 11};
  const auto form = [&](int i) { return sentence.words[i].form_hash; };
  const auto tag = [&](int i) {
    return 0 <= i && i < sentence.size() ? sentence.words[i].tag_hash : 1;
  };
  const auto distance = std::ranges::upper_bound(kDistances, h - d) - kDistances.begin();
  uint64_t number = 0;
  const auto add = [&](auto... parts) {
    uint64_t key = ++number;
    ((key = mix(key, parts)), ...);
    visit(mix(key, h < d) >> (64 - kHashBits));
    visit(mix(key, 2 + distance) >> (64 - kHashBits));
  };
  add(tag(d), tag(h));
  add(form(d), tag(h));
  add(tag(d), form(h));
  add(form(d), form(h));
  for (const int beside_d : {d - 1, d + 1}) {
    for (const int beside_h : {h - 1, h + 1}) add(tag(d), tag(h), tag(beside_d), tag(beside_h));
  }
  // The adposition that may introduce the dependent.
  int before = d;
  while (before > std::max(d - 5, 0) && sentence.words[before].tag != "ADP") --before;
  const uint64_t preposition = sentence.words[before].tag == "ADP" ? form(before) : 0;
  add(preposition, tag(d), tag(h));
  add(preposition, tag(d), form(h));
}

// Eisner's algorithm. A span [h][e] has its head at h and its other end at e, on either side.
std::vector<int> best_tree(const Scores& scores) {
  struct Best {
    float score = 0;
    int split = -1;

    void offer(float value, int at) {
      if (split < 0 || value > score) *this = {value, at};
    }
  };
  const int n = static_cast<int>(scores.size());
  std::vector complete(n, std::vector<Best>(n)), with_arc = complete;
  for (int length = 1; length < n; ++length) {
    for (int s = 0, t = length; t < n; ++s, ++t) {
      for (int k = s; k < t; ++k) {
        const float halves = complete[s][k].score + complete[t][k + 1].score;
        with_arc[s][t].offer(halves + scores[t][s], k);
        with_arc[t][s].offer(halves + scores[s][t], k);
      }
      for (int k = s; k < t; ++k) {
        complete[s][t].offer(with_arc[s][k + 1].score + complete[k + 1][t].score, k + 1);
        complete[t][s].offer(with_arc[t][k].score + complete[k][s].score, k);
      }
    }
  }

  std::vector<int> heads(n);
  for (std::vector<std::pair<int, int>> spans{{0, n - 1}}; !spans.empty();) {
    const auto [head, end] = spans.back();
    spans.pop_back();
    if (head == end) continue;
    const int child = complete[head][end].split, k = with_arc[head][child].split;
    heads[child] = head;
    spans.insert(spans.end(),
                 {{child, end}, {std::min(head, child), k}, {std::max(head, child), k + 1}});
  }
  return heads;
}

// Averaged weights. Those of the hook's features follow the hashed ones.
class Weights {
 public:
  static constexpr size_t kFirstOfHook = 1 << kHashBits;

  explicit Weights(size_t per_hook_feature)
      : values_(kFirstOfHook +
                per_hook_feature * (pparc_feature_count(PPARC_PP | PPARC_STACK) + 1)),
        drift_(values_.size()) {}

  float operator[](size_t i) const { return values_[i]; }

  void add(size_t i, float amount) {
    values_[i] += amount;
    drift_[i] += double{amount} * step_;
  }

  // Calls `learn` for each sentence in each epoch, and leaves the mean of the weights over all
  // steps.
  void train(const Treebank& treebank, auto learn) {
    std::vector<const Sentence*> order;
    for (const Sentence& sentence : treebank) order.push_back(&sentence);
    std::mt19937 random;
    for (int epoch = 0; epoch < kEpochs; ++epoch) {
      std::ranges::shuffle(order, random);
      for (const Sentence* sentence : order) learn(*sentence), ++step_;
    }
    for (size_t i = 0; i < values_.size(); ++i) values_[i] -= drift_[i] / step_;
  }

 private:
  static constexpr int kEpochs = 3;

  std::vector<float> values_;
  std::vector<double> drift_;
  int step_ = 0;
};

constexpr float kMargin = 30;
// At 1, the features of single words memorise the training set before the hook earns its weight.
constexpr float kHookValue = 5;  // pparc

// Teaches each word to score its own head above all others, by a margin.
class ArcScorer {
 public:
  explicit ArcScorer(const Treebank& train) {
    weights_.train(train, [&](const Sentence& sentence) { learn(sentence); });
  }

  Scores scores(const Sentence& sentence) const {
    Scores scores(sentence.size(), std::vector<float>(sentence.size()));
    for (int d = 1; d < sentence.size(); ++d) {
      for (int h = 0; h < sentence.size(); ++h) {
        for_each_feature(sentence, d, h, [&](size_t i) { scores[d][h] += weights_[i]; });
      }
      scores[d][d] = -1e9f;
    }
    for (const auto [d, h, feature] : sentence.rows) {  // pparc
      scores[d][h] += kHookValue * weights_[Weights::kFirstOfHook + feature];
    }
    return scores;
  }

 private:
  void learn(const Sentence& sentence) {
    Scores all = scores(sentence);
    for (int d = 1; d < sentence.size(); ++d) {
      const int gold = sentence.words[d].head;
      all[d][gold] -= kMargin;
      const auto guess = static_cast<int>(std::ranges::max_element(all[d]) - all[d].begin());
      if (guess == gold) continue;
      update(sentence, d, gold, 1);
      update(sentence, d, guess, -1);
    }
  }

  void update(const Sentence& sentence, int d, int h, float sign) {
    for_each_feature(sentence, d, h, [&](size_t i) { weights_.add(i, sign); });
    for (const auto [dependent, head, feature] : sentence.rows) {  // pparc
      if (dependent == d && head == h)
        weights_.add(Weights::kFirstOfHook + feature, sign * kHookValue);
    }
  }

  Weights weights_{1};
};

// LAS leaves subtypes aside, so that "obl:tmod" counts as "obl".
std::string without_subtype(const std::string& relation) {
  return relation.substr(0, relation.find(':'));
}

// Each feature has a run of weights, with one for each relation.
class Labeller {
 public:
  explicit Labeller(const Treebank& train) : names_(relations_in(train)), weights_(names_.size()) {
    weights_.train(train, [&](const Sentence& sentence) {
      for (int d = 1; d < sentence.size(); ++d) learn(sentence, d);
    });
  }

  const std::string& label(const Sentence& sentence, int d, int h) const {
    const std::vector<float> all = scores(sentence, d, h);
    return names_[std::ranges::max_element(all) - all.begin()];
  }

 private:
  static std::vector<std::string> relations_in(const Treebank& train) {
    std::set<std::string> names;
    for (const Sentence& sentence : train) {
      for (const Word& word : sentence.words) names.insert(without_subtype(word.relation));
    }
    return {names.begin(), names.end()};
  }

  // Calls `visit` with the start of each feature's run, and with the feature's value.
  void for_each_run(const Sentence& sentence, int d, int h, auto visit) const {
    for_each_feature(sentence, d, h, [&](size_t i) { visit(i, 1.f); });
    for (const auto [dependent, head, feature] : sentence.rows) {  // pparc
      const size_t start = Weights::kFirstOfHook + (feature + 1) * names_.size();
      if (dependent == d && head == h) visit(start, kHookValue);
    }
  }

  std::vector<float> scores(const Sentence& sentence, int d, int h) const {
    std::vector<float> all(names_.size());
    for_each_run(sentence, d, h, [&](size_t start, float value) {
      for (size_t r = 0; r < all.size(); ++r) all[r] += value * weights_[start + r];
    });
    return all;
  }

  void learn(const Sentence& sentence, int d) {
    const Word& word = sentence.words[d];
    std::vector<float> all = scores(sentence, d, word.head);
    const auto gold = std::ranges::find(names_, without_subtype(word.relation)) - names_.begin();
    all[gold] -= kMargin;
    const auto guess = std::ranges::max_element(all) - all.begin();
    if (guess == gold) return;
    for_each_run(sentence, d, word.head, [&](size_t start, float value) {
      weights_.add(start + gold, value);
      weights_.add(start + guess, -value);
    });
  }

  std::vector<std::string> names_;
  Weights weights_;
};

// In Universal Dependencies, it is an `obl` or an `nmod` with an adposition as its `case`.
bool is_object_of_pp(const Sentence& sentence, int position) {
  const std::string& relation = sentence.words[position].relation;
  const auto marks_it = [=](const Word& word) {
    return word.head == position && word.relation.starts_with("case") && word.tag == "ADP";
  };
  return (relation.starts_with("obl") || relation.starts_with("nmod")) && relation != "nmod:poss" &&
         std::ranges::any_of(sentence.words, marks_it);
}

// `parse` gives a copy of a sentence with predicted heads and relations.
void report(const char* name, const Treebank& test, auto parse) {
  int words = 0, attached = 0, labelled = 0, pps = 0, right_pps = 0;
  for (const Sentence& sentence : test) {
    const Sentence parsed = parse(sentence);
    for (int i = 1; i < sentence.size(); ++i) {
      const Word &wanted = sentence.words[i], &found = parsed.words[i];
      const bool is_right = found.head == wanted.head;
      ++words, attached += is_right;
      labelled += is_right && without_subtype(found.relation) == without_subtype(wanted.relation);
      if (is_object_of_pp(sentence, i)) ++pps, right_pps += is_right;
    }
  }
  std::printf("%s: LAS %.1f, UAS %.1f, PP accuracy %.1f (%d errors in %d)\n", name,
              100.0 * labelled / words, 100.0 * attached / words,
              100.0 * right_pps / std::max(pps, 1), pps - right_pps, pps);
}

void train_and_report(const char* name, const Treebank& train, const Treebank& test) {
  const ArcScorer scorer(train);
  const Labeller labeller(train);
  report(name, test, [&](Sentence sentence) {
    const std::vector<int> heads = best_tree(scorer.scores(sentence));
    for (int d = 1; d < sentence.size(); ++d) {
      sentence.words[d].head = heads[d];
      sentence.words[d].relation = labeller.label(sentence, d, heads[d]);
    }
    return sentence;
  });
}

// pparc: the model's own tree, for comparison.
Sentence parse_with_model(pparc_context* context, Sentence sentence) {
  const std::vector<const char*> forms = sentence.forms();
  const pparc_word* tree;
  if (pparc_parse(context, forms.data(), forms.size(), &tree) != PPARC_OK) {
    throw std::runtime_error(pparc_error(context));
  }
  for (int d = 1; d < sentence.size(); ++d) {
    sentence.words[d].head = tree[d - 1].head;
    sentence.words[d].relation = tree[d - 1].relation;
  }
  return sentence;
}

int main(int argc, char** argv) try {
  if (argc != 4 && argc != 5) {
    throw std::runtime_error("usage: graph_parser MODEL TRAIN.conllu TEST.conllu [LANGUAGE]");
  }
  Treebank train = read_conllu(argv[2]), test = read_conllu(argv[3]);

  char error[512];  // pparc, to the end of this paragraph
  const std::unique_ptr<pparc_model, decltype(&pparc_model_close)> model(
      pparc_model_open(argv[1], error, sizeof error), pparc_model_close);
  if (!model) throw std::runtime_error(error);
  const std::unique_ptr<pparc_context, decltype(&pparc_context_free)> context(
      pparc_context_new(model.get()), pparc_context_free);
  if (argc == 5 && pparc_context_set_language(context.get(), argv[4]) != PPARC_OK) {
    throw std::runtime_error(pparc_error(context.get()));
  }

  train_and_report("alone", train, test);
  for (const unsigned stack : {0u, unsigned{PPARC_STACK}}) {  // pparc
    add_hook_features(context.get(), PPARC_PP | stack, train);
    add_hook_features(context.get(), PPARC_PP | stack, test);
    train_and_report(stack ? "stacked" : "with the hook", train, test);
  }
  report("the model alone", test,
         [&](const Sentence& sentence) { return parse_with_model(context.get(), sentence); });
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
