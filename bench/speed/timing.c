/* Times libpparc one sentence at a time, for library.py: `timing MODEL SENTENCES PASSES`.
 * Prints the milliseconds to open the model, the best pass's seconds, and the peak in kilobytes. */
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <pparc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

/* Not by getrusage, which counts the process that started this one. */
static long peak_kilobytes(void) {
  FILE* status = fopen("/proc/self/status", "r");
  char line[256];
  long peak = 0;
  while (fgets(line, sizeof line, status)) sscanf(line, "VmHWM: %ld", &peak);
  return peak;
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  char error[512];
  const double before = now();
  pparc_model* model = pparc_model_open(argv[1], error, sizeof error);
  pparc_context* context = pparc_context_new(model);
  const double opening = now() - before;
  if (!model) return fprintf(stderr, "%s\n", error), 1;

  /* A word on each line, and an empty line after each sentence. */
  char* text = NULL;
  size_t capacity = 0, n_lines = 0;
  const char** lines =
      malloc(getdelim(&text, &capacity, '\0', fopen(argv[2], "r")) * sizeof *lines);
  for (char* end; (end = strchr(text, '\n')); text = end + 1) *end = '\0', lines[n_lines++] = text;

  double best = INFINITY;
  for (int pass = atoi(argv[3]); pass > 0; --pass) {
    const double start = now();
    for (size_t first = 0, end = 0; end < n_lines; ++end) {
      if (*lines[end]) continue;
      const pparc_feature* rows;
      size_t n_rows;
      if (pparc_features(context, lines + first, end - first, PPARC_PP, &rows, &n_rows)) return 1;
      first = end + 1;
    }
    best = fmin(best, now() - start);
  }
  printf("%f %f %ld\n", 1000 * opening, best, peak_kilobytes());
}
