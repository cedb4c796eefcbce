#include <mkl.h>
#include <omp.h>
#include <stdio.h>

enum { kSize = 512 };
static double ones[kSize * kSize], product[kSize * kSize];

int main(void) {
  for (int i = 0; i < kSize * kSize; ++i) ones[i] = 1;
  mkl_set_dynamic(0);
  omp_set_num_threads(3);
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, kSize, kSize, kSize, 1, ones, kSize, ones,
              kSize, 0, product, kSize);
  printf("%g %d", product[kSize * kSize - 1], mkl_get_max_threads());
}
