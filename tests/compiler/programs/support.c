// The expected floats follow from IEEE 754's rounding to nearest, with ties to even.

#include <assert.h>
#include <stdint.h>
#include <string.h>

typedef _BitInt(128) wide;

int __mulosi4(int, int, int *);
int64_t __mulodi4(int64_t, int64_t, int *);
wide __muloti4(wide, wide, int *);

_Thread_local int first = 3, second[600] = {[599] = 4};

#define BITS(type, from, value) ({ volatile from in = value; type out = in; uint16_t bits; memcpy(&bits, &out, 2); bits; })

int main(void) {
  assert(first + second[599] == 7 && (char *)&first - (char *)__builtin_thread_pointer() < 4096u);

  int over;
  assert(__mulosi4(-65536, 32768, &over) == INT32_MIN && !over);
  assert(__mulodi4(INT64_MIN, -1, &over) == INT64_MIN && over);
  assert(__mulodi4(-3, -5, &over) == 15 && !over);
  assert(__muloti4((wide)1 << 64, INT64_MIN, &over) == -((wide)1 << 126) * 2 && !over);
  assert(__muloti4((wide)1 << 64, (wide)1 << 63, &over) && over);
  assert(__muloti4((wide)1 << 64, (wide)1 << 64, &over) == 0 && over);

  // Every finite half comes back as itself, and the midpoint to the next goes to the even one.
  for (uint16_t bits = 0; bits < 0x7bff; bits++) {
    uint16_t pair[2] = {bits, bits + 1};
    _Float16 halves[2];
    memcpy(halves, pair, 4);
    float low = halves[0], high = halves[1];
    assert(low < high && BITS(_Float16, float, -low) == (bits | 0x8000));
    assert(BITS(_Float16, float, (low + high) / 2) == bits + bits % 2);
  }
  assert(BITS(_Float16, float, 1) == 0x3c00 && BITS(_Float16, float, 0x1p-24) == 1 && BITS(_Float16, float, 1e-30) == 0);
  assert(BITS(_Float16, double, 65519.9) == 0x7bff && BITS(_Float16, double, 65520) == 0x7c00);
  assert(BITS(_Float16, double, 1e300) == 0x7c00 && BITS(_Float16, double, __builtin_nan("")) == 0x7e00);
  assert(BITS(_Float16, double, 1 + 0x1p-11 + 0x1p-52) == 0x3c01);
  assert(BITS(_Float16, long double, 1 + 0x1p-11L + 0x1p-112L) == 0x3c01);
  assert(BITS(__bf16, float, 1 + 0x3p-8) == 0x3f82 && BITS(__bf16, float, 0x1p-133) == 1);
  assert(BITS(__bf16, double, -1e300) == 0xff80 && BITS(__bf16, double, 1 + 0x1p-8 + 0x1p-52) == 0x3f81);
}
