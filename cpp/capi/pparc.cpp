// The C functions: they check pointers, and turn exceptions into codes and messages.
#include "pparc.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "capi/session.hpp"

struct pparc_model {
  std::shared_ptr<const pparc::runtime::StoredModel> stored;
  const char* kernels;
};

struct pparc_context {
  pparc::capi::Session session;
  char error[256];
};

namespace pparc::capi {
namespace {

// Writes "PLACE: MESSAGE", or as many whole characters of it as fit. Allocates nothing.
void report(char* to, size_t size, const char* place, const char* message) {
  if (!to || size == 0) return;
  const int wanted = std::snprintf(to, size, "%s%s%s", place, *place ? ": " : "", message);
  if (static_cast<size_t>(wanted) < size) return;
  size_t end = size - 1;
  while (end > 0 && (to[end - 1] & 0x80)) --end;
  to[end] = '\0';
}

int guarded(char* error, size_t error_size, const char* place, auto work) noexcept {
  const auto finish = [&](int status, const char* message) {
    report(error, error_size, place, message);
    return status;
  };
  try {
    work();
    if (error && error_size > 0) *error = '\0';
    return PPARC_OK;
  } catch (const std::invalid_argument& failure) {
    return finish(PPARC_INVALID_ARGUMENT, failure.what());
  } catch (const Unsupported& failure) {
    return finish(PPARC_UNSUPPORTED, failure.what());
  } catch (const std::bad_alloc&) {
    return finish(PPARC_OUT_OF_MEMORY, "there is not enough memory");
  } catch (const std::exception& failure) {
    return finish(PPARC_INTERNAL_ERROR, failure.what());
  }
}

void require_pointer(bool is_given, const char* name) {
  if (!is_given) throw std::invalid_argument(std::string(name) + " is NULL");
}

// As pparc/base/extension.py chooses.
const runtime::Kernels& chosen_kernels() {
  const char* const variable = std::getenv("PPARC_ISA");
  std::string_view wanted = variable ? variable : "";
  if (wanted == "baseline") wanted = "plain";
  for (int rank = 0; const runtime::Kernels* kernels = runtime::supported_kernels(rank); ++rank) {
    if (kernels->name == wanted) return *kernels;
  }
  return runtime::fastest_kernels();
}

pparc_model* open_model(char* error, size_t error_size, const char* place, auto read) {
  pparc_model* model = nullptr;
  guarded(error, error_size, place, [&] {
    const runtime::Kernels& kernels = chosen_kernels();
    model = new pparc_model{std::make_shared<runtime::StoredModel>(read(), kernels), kernels.name};
  });
  return model;
}

template <class Item>
int answer(pparc_context* context, const Item** items, size_t* count, auto work) {
  if (items) *items = nullptr;
  if (count) *count = 0;
  if (!context) return PPARC_INVALID_ARGUMENT;
  return guarded(context->error, sizeof context->error, "", [&] {
    require_pointer(items && count, "the place for the result");
    const std::span<const Item> result = work(context->session);
    *items = result.data();
    *count = result.size();
  });
}

Session::Words checked_words(const char* const* words, size_t count) {
  require_pointer(words || count == 0, "the array of words");
  if (count > runtime::kLongestSentence) {
    throw std::invalid_argument("the sentence has " + std::to_string(count) +
                                " words; split it into parts of at most " +
                                std::to_string(runtime::kLongestSentence));
  }
  return {words, count};
}

// The PP hook's, and then the stack's. They are never freed, so they outlast every other object.
const std::vector<std::string>& prefixed_feature_names() {
  static const auto* const names = [] {
    const std::vector<std::string> plain = runtime::feature_names();
    auto prefixed = std::make_unique<std::vector<std::string>>();
    for (int32_t i = 0; i < runtime::kPPFeatures; ++i) prefixed->push_back("pp_" + plain[i]);
    for (const std::string& name : plain) prefixed->push_back("stack_" + name);
    return prefixed.release();
  }();
  return *names;
}

}  // namespace
}  // namespace pparc::capi

using namespace pparc::capi;

const char* pparc_version() { return PPARC_VERSION; }

pparc_model* pparc_model_open(const char* path, char* error, size_t error_size) {
  return open_model(error, error_size, path ? path : "", [&] {
    require_pointer(path, "the path");
    return pparc::runtime::read_model_bytes(std::u8string(path, path + std::strlen(path)));
  });
}

pparc_model* pparc_model_from_memory(const void* bytes, size_t size, char* error,
                                     size_t error_size) {
  return open_model(error, error_size, "", [&] {
    require_pointer(bytes, "the model's buffer");
    return std::string(static_cast<const char*>(bytes), size);
  });
}

void pparc_model_close(pparc_model* model) { delete model; }

const char* pparc_model_kernels(const pparc_model* model) { return model ? model->kernels : ""; }

int32_t pparc_model_language_count(const pparc_model* model) {
  return model ? static_cast<int32_t>(model->stored->network().label_set().languages.size()) : 0;
}

const char* pparc_model_language(const pparc_model* model, int32_t number) {
  if (number < 0 || number >= pparc_model_language_count(model)) return nullptr;
  return model->stored->network().label_set().languages[number].c_str();
}

pparc_context* pparc_context_new(const pparc_model* model) {
  pparc_context* context = nullptr;
  if (model)
    guarded(nullptr, 0, "", [&] { context = new pparc_context{Session(model->stored), ""}; });
  return context;
}

void pparc_context_free(pparc_context* context) { delete context; }

const char* pparc_error(const pparc_context* context) {
  return context ? context->error : "the context is NULL";
}

int pparc_context_set_language(pparc_context* context, const char* code) {
  if (!context) return PPARC_INVALID_ARGUMENT;
  return guarded(context->error, sizeof context->error, "",
                 [&] { context->session.set_language(code ? code : ""); });
}

int pparc_features(pparc_context* context, const char* const* words, size_t n_words, unsigned flags,
                   const pparc_feature** rows, size_t* n_rows) {
  return answer(context, rows, n_rows, [&](Session& session) {
    return session.features(checked_words(words, n_words), flags);
  });
}

int32_t pparc_feature_count(unsigned flags) {
  return (flags & PPARC_PP ? pparc::runtime::kPPFeatures : 0) +
         (flags & PPARC_STACK ? pparc::runtime::kStackFeatures : 0);
}

const char* pparc_feature_name(unsigned flags, int32_t feature) {
  if (feature < 0 || feature >= pparc_feature_count(flags)) return nullptr;
  const int32_t skipped = flags & PPARC_PP ? 0 : pparc::runtime::kPPFeatures;
  const char* name = nullptr;
  guarded(nullptr, 0, "", [&] { name = prefixed_feature_names()[skipped + feature].c_str(); });
  return name;
}

int pparc_arcs(pparc_context* context, const char* const* words, size_t n_words, unsigned flags,
               const pparc_arc** arcs, size_t* n_arcs) {
  return answer(context, arcs, n_arcs, [&](Session& session) {
    return session.arcs(checked_words(words, n_words), flags);
  });
}

int pparc_parse(pparc_context* context, const char* const* words, size_t n_words,
                const pparc_word** tree) {
  size_t count;
  return answer(context, tree, &count, [&](Session& session) {
    return session.parse(checked_words(words, n_words), false);
  });
}

int pparc_analyse(pparc_context* context, const char* const* words, size_t n_words,
                  const pparc_word** tree, const pparc_morphology** morphology) {
  size_t count;
  if (morphology) *morphology = nullptr;
  return answer(context, tree, &count, [&](Session& session) {
    require_pointer(morphology, "the place for the result");
    const auto result = session.parse(checked_words(words, n_words), true);
    *morphology = session.morphology().data();
    return result;
  });
}

int pparc_attach(pparc_context* context, const char* text, size_t size, const pparc_pp** pps,
                 size_t* n_pps) {
  return answer(context, pps, n_pps, [&](Session& session) {
    require_pointer(text || size == 0, "the text");
    return session.attach({text, size}, false);
  });
}

int pparc_attach_with_details(pparc_context* context, const char* text, size_t size,
                              const pparc_pp** pps, const pparc_pp_details** details,
                              size_t* n_pps) {
  if (details) *details = nullptr;
  return answer(context, pps, n_pps, [&](Session& session) {
    require_pointer(text || size == 0, "the text");
    require_pointer(details, "the place for the result");
    const auto result = session.attach({text, size}, true);
    *details = session.details().data();
    return result;
  });
}
