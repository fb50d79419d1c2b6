// What only C++ has.

#include "hooks.h"

static void pair(double, double) {}

template <int Distance, class T> T sum(const T (&values)[2]) {
  T total = 0;
#pragma clang loop prefetch(Distance + 1, write)
  for (T value : values)
    total += value;
  return total;
}

template <class T> void never_instantiated(T object) {
#pragma acme persist (object i)
  for (int i = 0; i < 2; i++) {}
}

template <class T> void each_byte(T &object) {
  base = reinterpret_cast<const char *>(&object);
#pragma acme persist (object i)
  for (auto i = sizeof object; i < sizeof object + 1; i++) {}
}

constexpr int twice(int n) { return 2 * n; }

constexpr int triangle(int n) {
  int total = 0;
#pragma acme prefetch (twice(4), read)
  for (int i = 1; i <= n; i++)
    total += i;
  return total;
}
static_assert(triangle(3) == 6, "a marked loop is still a constant expression");

struct Scope {
  ~Scope() { NOTE("~ "); }
};

struct Buffer {
  int before, data[3];

  void fill(int &i) {
    base = reinterpret_cast<const char *>(this);
#pragma acme persist (data i)
    for (i = 0; i < 2; i++) {
      Scope scope;
      if (i == 0)
        continue;
      data[i] = i;
    }
  }
};

struct Cursor {
  static int shared;
  signed char at;
};

struct Walker : Cursor {
  int at2, steps;

  void walk() {
#pragma acme pair (at steps)
    for (at = -2; at < 0; at++)
      for (at2 = 0; at2 < 1; at2++)
        for (steps = 7; steps < 8; steps++) {}
  }
};

struct Second : Buffer, Cursor {
  void walk() {
#pragma acme trace (at)
    for (at = -1; at < 1; at++) {}
  }
};

enum Colour { RED, GREEN, BLUE };
static Colour &operator++(Colour &colour) { return colour = Colour(colour + 1); }

template <int A, int B> constexpr int both = A + B;

int main() {
  Second().walk();
#pragma acme trace (colour)
#pragma acme prefetch (both<1, 2>, read)
  for (Colour colour = RED; colour != BLUE; ++colour) {}
  EXPECT("-1 0 0 3r 1 3r ");

  const int ints[] = {1, 2};
  const double doubles[] = {1, 2};
  int total = sum<3>(ints);
  trace(total + long(sum<16>(doubles)));
  EXPECT("4w 4w 17w 17w 6 ");

  each_byte(doubles);
  EXPECT("0+16@16 ");

  volatile int two = 2;
  trace(triangle(two));
  EXPECT("8r 8r 3 ");

  int index;
  Buffer().fill(index);
  EXPECT("~ 4+12@0 ~ 4+12@1 ");

  [&](auto count) {
    base = reinterpret_cast<const char *>(ints);
#pragma acme persist (ints j)
#pragma acme pair (i j)
    for (int i = 0; i < count; i++)
      for (int j = 5; j < 6; j++) {}
  }(2);
  pair(0.0, 0.0);
  EXPECT("0+8@5 0,5 0+8@5 1,5 ");

  Walker().walk();
  [&index, copy = 3]() mutable {
#pragma acme pair (copy index)
    while (copy < 5)
      for (index = copy++; index < 4; index++) {}
  }();
  EXPECT("-2,7 -1,7 3,3 ");

  NOTE("%c", R"(
#pragma acme tick
)"[1]);
#pragma acme tick
  [[clang::code_align(4)]] for (int i = 0; i < 1; i++) trace(i);
  EXPECT("#0 t ");
  printf("%d checks\n", checks);
}
