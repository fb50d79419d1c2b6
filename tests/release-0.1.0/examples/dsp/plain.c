// The kernels with no builtin. The Pats of `dsp.isa` alone make the first run shorter than the second:
//
//   isakit run dsp.isa plain.c
//   isakit run rv32imac plain.c

#include "kernels.h"

static const struct {
  const char *name;
  void (*run)(void);
} kernels[] = {{"correlate", correlate}, {"mix", mix}, {"limit", limit}, {"neuron", neuron}, {"filter", filter}};

enum { KERNELS = sizeof kernels / sizeof *kernels };

int main(void) {
  Measure measured[KERNELS];
  make_input();
  for (int i = 0; i < KERNELS; i++) {
    measured[i] = measure(kernels[i].run);
    printf("result %-9s %08lx\n", kernels[i].name, measured[i].checksum);
  }
  for (int i = 0; i < KERNELS; i++)
    printf("count  %-9s %6lu\n", kernels[i].name, measured[i].instructions);
  return 0;
}
