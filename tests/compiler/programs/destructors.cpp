// [basic.start.term]: a thread's objects go first, and then all others in the reverse order of their construction.

#include <stdio.h>
#include <stdlib.h>

static int count;

struct Named {
  const char *name;
  ~Named() { printf(name, count); }
};

template <int number> struct Counted {
  ~Counted() { count += count == 300 - number; }
};

template <int number> void construct() {
  if constexpr (number > 1) construct<number - 1>();
  static Counted<number> object;
}

static Named first{"%d first"};

int main() {
  thread_local Named own{"thread "};
  construct<300>();
  atexit([] { printf("atexit "); });
  static Named local{"local "};
}
