// libFuzzer's target, which .ci/library builds. With PPARC_FUZZ_MODEL it gives that model the input
// as words and as text. Without it, the input is a model file, and is run if it opens.
#include <pparc.h>

#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

namespace {

void check(bool holds) {
  if (!holds) std::abort();
}

// Every result is read, so that the sanitizer sees it.
void run(const pparc_model* model, std::string text) {
  pparc_context* const context = pparc_context_new(model);
  const auto succeeds = [&](int status) {
    check(status != PPARC_INTERNAL_ERROR && (status == PPARC_OK) == !*pparc_error(context));
    return status == PPARC_OK;
  };
  if (pparc_model_language_count(model)) {
    succeeds(pparc_context_set_language(context, pparc_model_language(model, 0)));
  }
  size_t count;

  const pparc_pp* pps;
  succeeds(pparc_attach(context, text.data(), text.size(), &pps, &count));
  for (size_t i = 0; i < count; ++i) {
    for (const pparc_span span : {pps[i].head, pps[i].preposition, pps[i].object, pps[i].phrase}) {
      check(span.start < span.end && span.end <= text.size());
    }
  }

  std::vector<const char*> words{text.c_str()};
  for (char& byte : text) {
    if (byte == ' ') byte = '\0', words.push_back(&byte + 1);
  }
  const auto n = static_cast<int>(words.size());
  const auto check_arc = [=](int dependent, int head) {
    check(1 <= dependent && dependent <= n && 0 <= head && head <= n && head != dependent);
  };

  const pparc_feature* rows;
  succeeds(pparc_features(context, words.data(), n, PPARC_PP | PPARC_STACK, &rows, &count));
  for (size_t i = 0; i < count; ++i) {
    check_arc(rows[i].dependent, rows[i].head);
    check(pparc_feature_name(PPARC_PP | PPARC_STACK, rows[i].feature));
  }

  const pparc_word* tree;
  const pparc_morphology* morphology;
  if (succeeds(pparc_analyse(context, words.data(), n, &tree, &morphology))) {
    for (int i = 0; i < n; ++i) {
      check_arc(i + 1, tree[i].head);
      check(std::strlen(tree[i].relation) + std::strlen(tree[i].tag) < 1 << 30);
      check(std::strlen(morphology[i].lemma) + std::strlen(morphology[i].features) < 1 << 30);
    }
  }
  pparc_context_free(context);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (static const char* const path = std::getenv("PPARC_FUZZ_MODEL"); path) {
    static const pparc_model* const model = pparc_model_open(path, nullptr, 0);
    check(model);
    run(model, std::string(data, data + size));
    return 0;
  }
  char error[64];
  pparc_model* const model = pparc_model_from_memory(data, size, error, sizeof error);
  check(bool(model) == !*error);
  if (model) run(model, "She ate the soup with a spoon in Köln .");
  pparc_model_close(model);
  return 0;
}
