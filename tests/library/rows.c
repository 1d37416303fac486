/* Prints both hooks' rows for each line of words on standard input: `rows MODEL THREADS`.
 * Each thread does all the lines with a context of its own, and they must agree. */
#define _POSIX_C_SOURCE 200809L
#include <pparc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 64, MOST_WORDS = 2000 };

static pparc_model* model;
static char* input;

static void check(int holds, const char* message) {
  if (holds) return;
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static void print_rows(pparc_context* context, char* line, FILE* output) {
  const pparc_pp* pps;
  size_t n_words = 0, count;
  check(pparc_attach(context, line, strlen(line), &pps, &count) == PPARC_OK, pparc_error(context));

  const char* words[MOST_WORDS];
  char* word;
  while (n_words < MOST_WORDS && (word = strtok_r(line, " ", &line))) words[n_words++] = word;
  const pparc_feature* rows;
  check(pparc_features(context, words, n_words, PPARC_PP | PPARC_STACK, &rows, &count) == PPARC_OK,
        pparc_error(context));
  for (size_t i = 0; i < count; ++i) {
    fprintf(output, "%d:%d:%d ", rows[i].dependent, rows[i].head, rows[i].feature);
  }
  fputc('\n', output);
}

static void* work(void* result) {
  size_t size;
  FILE* output = open_memstream(result, &size);
  pparc_context* context = pparc_context_new(model);
  char *lines = strdup(input), *rest = lines, *line;
  while ((line = strtok_r(rest, "\n", &rest))) print_rows(context, line, output);
  free(lines);
  pparc_context_free(context);
  fclose(output);
  return NULL;
}

int main(int argc, char** argv) {
  const int n_threads = argc == 3 ? atoi(argv[2]) : 0;
  check(0 < n_threads && n_threads <= MOST_THREADS, "usage: rows MODEL THREADS");
  char error[512];
  model = pparc_model_open(argv[1], error, sizeof error);
  check(model != NULL, error);
  fprintf(stderr, "%s\n", pparc_model_kernels(model));
  size_t size = 0;
  check(getdelim(&input, &size, '\0', stdin) > 0, "there is no input");

  pthread_t threads[MOST_THREADS];
  char* results[MOST_THREADS];
  for (int i = 0; i < n_threads; ++i) pthread_create(&threads[i], NULL, work, &results[i]);
  for (int i = 0; i < n_threads; ++i) pthread_join(threads[i], NULL);
  for (int i = 0; i < n_threads; ++i) check(!strcmp(results[i], results[0]), "threads disagree");
  fputs(results[0], stdout);
  pparc_model_close(model);
}
