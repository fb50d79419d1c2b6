// Runs each kernel of `kernels.h` beside one that uses the builtins, and checks that they agree:
//
//   isakit run dsp.isa main.c
//
// The `result` lines are the same with every compiler. The `count` lines, of instructions, are not.

#include "kernels.h"

KERNEL void correlate_dsp(void) {
  long sum = 0;
  for (int i = 0; i < SAMPLES; i++)
    sum = __builtin_riscv_dsp_mac(sum, left[i], right[i]);
  output[0] = sum;
}

KERNEL void mix_dsp(void) {
  for (int i = 0; i < SAMPLES; i++)
    output[i] = __builtin_riscv_dsp_sadd(left[i], right[i]);
}

KERNEL void limit_dsp(void) {
  for (int i = 0; i < SAMPLES; i++)
    output[i] = __builtin_riscv_dsp_clip(left[i] >> 15, 15);
}

KERNEL void neuron_dsp(void) {
  long sum = 0;
  for (int i = 0; i < SAMPLES / 4; i++)
    sum = __builtin_riscv_dsp_dot4(sum, weights.words[i], activations.words[i]);
  output[0] = sum;
}

KERNEL void filter_dsp(void) {
  for (int i = 0; i < SAMPLES; i++) {
    __builtin_riscv_dsp_acc_clr();
    for (int tap = 0; tap < TAPS; tap++)
      __builtin_riscv_dsp_acc_mac(left[i + tap], taps[tap]);
    output[i] = __builtin_riscv_dsp_acc_get(31);
  }
}

static const struct {
  const char *name;
  void (*plain)(void), (*dsp)(void);
} kernels[] = {
    {"correlate", correlate, correlate_dsp},
    {"mix", mix, mix_dsp},
    {"limit", limit, limit_dsp},
    {"neuron", neuron, neuron_dsp},
    {"filter", filter, filter_dsp},
};

enum { KERNELS = sizeof kernels / sizeof *kernels };

int main(void) {
  Measure plain[KERNELS], dsp[KERNELS];
  int failures = 0;
  make_input();
  for (int i = 0; i < KERNELS; i++) {
    plain[i] = measure(kernels[i].plain);
    dsp[i] = measure(kernels[i].dsp);
    int agree = plain[i].checksum == dsp[i].checksum;
    failures += !agree;
    printf("result %-9s %08lx %s\n", kernels[i].name, dsp[i].checksum, agree ? "agrees" : "DIFFERS from plain C");
  }
  for (int i = 0; i < KERNELS; i++)
    printf("count  %-9s %6lu in plain C, %6lu with builtins\n", kernels[i].name, plain[i].instructions,
           dsp[i].instructions);
  return failures != 0;
}
