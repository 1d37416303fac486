/* libpparc: prepositional phrase attachment, as features on the arcs of a dependency parser.
 *
 *   char error[512];
 *   pparc_model *model = pparc_model_open("fast.pparc", error, sizeof error);
 *   pparc_context *context = pparc_context_new(model);
 *
 *   const char *words[] = {"She", "ate", "soup", "with", "a", "spoon"};
 *   const pparc_feature *rows;
 *   size_t n_rows;
 *   if (pparc_features(context, words, 6, PPARC_PP, &rows, &n_rows) != PPARC_OK)
 *     puts(pparc_error(context));
 *   for (size_t i = 0; i < n_rows; ++i)
 *     scores[rows[i].dependent][rows[i].head] += weights[rows[i].feature];
 *
 *   pparc_context_free(context);
 *   pparc_model_close(model);
 *
 * Any number of threads may share a model, each with a context of its own. The library starts no
 * thread and prints nothing.
 *
 * Strings are UTF-8. Words count from 1, and the head 0 is the root. A result belongs to its
 * context, and lasts until the next call that is given that context as non-const.
 */
#ifndef PPARC_H
#define PPARC_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(PPARC_BUILDING)
#define PPARC_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define PPARC_API __attribute__((visibility("default")))
#else
#define PPARC_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* That of the Python package, such as "0.3.0". */
PPARC_API const char* pparc_version(void);

/* Models */

typedef struct pparc_model pparc_model; /* Immutable: any threads may share it. */

/* Reads an analyser, or a saved hook or parser that holds one. For a bundled model, the path is the
 * one that `pparc info NAME` shows. On failure it returns NULL, and writes a message to `error`
 * unless that is NULL. */
PPARC_API pparc_model* pparc_model_open(const char* path, char* error, size_t error_size);

/* The same for the bytes of such a file, which are copied. */
PPARC_API pparc_model* pparc_model_from_memory(const void* bytes, size_t size, char* error,
                                               size_t error_size);

/* Takes NULL too. The model's contexts stay usable, and the last of them frees its memory. */
PPARC_API void pparc_model_close(pparc_model* model);

/* The instructions that the model runs on, such as "avx2". They are the processor's fastest, unless
 * the environment's PPARC_ISA is "baseline" or "avx2". All give the same results. */
PPARC_API const char* pparc_model_kernels(const pparc_model* model);

/* The languages that the model learnt from, as codes such as "en". There are none if its file does
 * not say. A code lasts as long as the model, and is NULL if there is no such number. */
PPARC_API int32_t pparc_model_language_count(const pparc_model* model);
PPARC_API const char* pparc_model_language(const pparc_model* model, int32_t number);

/* Contexts */

typedef struct pparc_context pparc_context; /* Scratch, results and the last error. */

/* What the calls that take a context return. After a failure their result is empty, and the
 * context can be used again. */
enum {
  PPARC_OK = 0,
  PPARC_INVALID_ARGUMENT = 1,
  PPARC_UNSUPPORTED = 2, /* by this model */
  PPARC_OUT_OF_MEMORY = 3,
  PPARC_INTERNAL_ERROR = 4
};

/* Returns NULL if `model` is NULL, or memory runs out. */
PPARC_API pparc_context* pparc_context_new(const pparc_model* model);

/* Takes NULL too. */
PPARC_API void pparc_context_free(pparc_context* context);

/* Why the context's last call failed, or "" if it did not. */
PPARC_API const char* pparc_error(const pparc_context* context);

/* Says which language the later calls are in. NULL, as at first, leaves that open. A model of
 * several languages then keeps to that language's features, lemmas and subtypes of relations. No
 * head depends on it. A model of one language finds any other PPARC_UNSUPPORTED. */
PPARC_API int pparc_context_set_language(pparc_context* context, const char* code);

/* A sentence's words, of which there may be up to 2,000. They may hold any bytes. */

/* `flags` has one or both of the first two, and at most one of the others. */
enum {
  PPARC_PP = 1,    /* the arcs that attach PPs, as from Python's PPArcHook */
  PPARC_STACK = 2, /* every word's likeliest heads, relations and tag, as from StackHook */

  /* Which word of a PP depends on its head. By default, as in the model's treebank. */
  PPARC_TO_OBJECT = 4,     /* as in Universal Dependencies */
  PPARC_TO_PREPOSITION = 8 /* as in conversions of the Penn Treebank */
};

typedef struct {
  int32_t dependent, head, feature;
} pparc_feature;

/* Binary features on arcs, for a parser to learn weights for. With both hooks, the stack's rows
 * follow the PPs' and so do their numbers. */
PPARC_API int pparc_features(pparc_context* context, const char* const* words, size_t n_words,
                             unsigned flags, const pparc_feature** rows, size_t* n_rows);

/* How many features there are under these flags, and the name of one, such as "pp_best". A name
 * lasts for ever, and is NULL if there is no such feature. */
PPARC_API int32_t pparc_feature_count(unsigned flags);
PPARC_API const char* pparc_feature_name(unsigned flags, int32_t feature);

typedef struct {
  int32_t dependent, head;
  float probability;
} pparc_arc;

/* The arcs behind the features of one hook, with each dependent's likeliest head first. */
PPARC_API int pparc_arcs(pparc_context* context, const char* const* words, size_t n_words,
                         unsigned flags, const pparc_arc** arcs, size_t* n_arcs);

/* Its strings last as long as the context. A tag is "_" if the model's treebank had none. */
typedef struct {
  int32_t head;
  const char *relation, *tag, *fine_tag;
} pparc_word;

/* The model's own labelled tree, as an array of `n_words`. */
PPARC_API int pparc_parse(pparc_context* context, const char* const* words, size_t n_words,
                          const pparc_word** tree);

/* The columns LEMMA and FEATS of CoNLL-U. Each is "_" if the model's treebank had none. */
typedef struct {
  const char *lemma, *features;
} pparc_morphology;

/* What `pparc_parse` gives, and from the same pass another array of `n_words`. */
PPARC_API int pparc_analyse(pparc_context* context, const char* const* words, size_t n_words,
                            const pparc_word** tree, const pparc_morphology** morphology);

/* Raw text */

typedef struct {
  size_t start, end; /* in bytes; `end` is one past the last */
} pparc_span;

typedef struct {
  pparc_span head, preposition, object; /* a word each */
  pparc_span phrase;                    /* the PP with everything inside it */
  const char* relation;                 /* of the arc that attaches it, such as "obl" */
  float probability;                    /* of that head, given that this is a PP */
  float pp_probability;                 /* that it is one */

  /* Of a head that is a predicate. A word that is missing has an empty span. */
  pparc_span subject, direct_object;
  int32_t negated, passive; /* 1 or 0, or -1 if the head is no predicate */
} pparc_pp;

/* The PPs that `pparc attach` finds in `size` bytes of English. The text is plain, with any
 * number of sentences, and best given in NFC. A model of another language is PPARC_UNSUPPORTED, and
 * so is one of several languages unless the context's language is "en". */
PPARC_API int pparc_attach(pparc_context* context, const char* text, size_t size,
                           const pparc_pp** pps, size_t* n_pps);

/* A string is "" if the model does not know it, and a phrase that is missing has an empty span. */
typedef struct {
  const char *role, *supersense;         /* what the PP means, such as "time" and "Duration" */
  float role_probability;                /* 0 if there is no role */
  const char *head_lemma, *object_lemma; /* The head's has its particle, as in "give up". */
  pparc_span marker;                     /* the whole preposition, such as "according to" */
  pparc_span subject_phrase, direct_object_phrase;
} pparc_pp_details;

/* What `pparc_attach` gives, and from the same pass another array of `n_pps`. */
PPARC_API int pparc_attach_with_details(pparc_context* context, const char* text, size_t size,
                                        const pparc_pp** pps, const pparc_pp_details** details,
                                        size_t* n_pps);

#ifdef __cplusplus
}
#endif

#endif
