// As little of a RISC-V backend as llvm-tblgen's selector and three exports' headers need, over LLVM's own headers.

#include "llvm/CodeGen/SelectionDAGISel.h"
#include "llvm/IR/Intrinsics.h"

#include "Intrinsics.inc"
#include "RegistersEnums.inc"
#define GET_INSTRINFO_ENUM
#include "Instructions.inc"

#include "RISCVXDsp.h"
#include "RISCVXEffects.h"
#include "RISCVXHard.h"

using namespace llvm;

struct StandInSubtarget {
  bool is64Bit() const, hasStdExtE() const, hasStdExtF() const, hasStdExtD() const;
  bool hasVendorXDsp() const, hasVendorXEffects() const, hasVendorXHard() const;
  bool isRegisterReservedByUser(Register) const;
};

struct StandInSelector : SelectionDAGISel {
  const StandInSubtarget *Subtarget;
#include "Selector.inc"
};
