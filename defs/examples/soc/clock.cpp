// Clocks either SoC under Verilator until it is done. Verilog's `$finish` has no status, and prints a line of its own.

#include <cstdio>

#include "Vsoc.h"

int main(int argc, char **argv) {
  // Lines appear as the firmware prints them, and before a message about how it ended.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  Verilated::commandArgs(argc, argv);
  Vsoc soc;
  for (soc.eval(); !soc.done; soc.eval()) soc.clk = !soc.clk;
  soc.final();
  return soc.status;
}
