#include <stdio.h>

struct Shape {
  virtual long area() const = 0;
  virtual ~Shape() { puts("gone"); }
};

template <long side> struct alignas(64) Square : Shape {
  long area() const override {
    long sum;
    __asm__("plusi %0, zero, %1" : "=r"(sum) : "i"(side * side));
    return sum;
  }
};

static Square<2> global;

static long once(long value) {
  static long kept = value;
  return kept;
}

int main(int count, char **) {
  Shape *volatile shape = new Square<5>;
  long *volatile numbers = new long[count]{once(count + 6)};
  printf("%ld %ld %ld %ld\n", global.area(), shape->area(), numbers[0] + once(count), (long)shape % 64);
  for (int size = 8; size < 64; size += 8) {
    void *volatile blocks[] = {new char[size], new long double};
    if ((long)blocks[1] % alignof(long double)) return 1;
  }
  delete shape;
  delete[] numbers;
}
