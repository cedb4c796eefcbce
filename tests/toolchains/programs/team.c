#include <omp.h>

void set_team_size(int threads) { omp_set_num_threads(threads); }

int team_size(void) {
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  threads += 1;
  return threads;
}
