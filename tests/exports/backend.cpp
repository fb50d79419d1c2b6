// As little of a RISC-V backend and of clang as three exports' C++ needs. All that LLVM installs a header for is real.

#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaRISCV.h"
#include "llvm/CodeGen/SelectionDAGISel.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCParser/MCParsedAsmOperand.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"

#include "Intrinsics.inc"
#include "RegistersEnums.inc"
#define GET_INSTRINFO_ENUM
#include "Instructions.inc"

#include "RISCVXDsp.h"
#include "RISCVXEffects.h"
#include "RISCVXHard.h"

namespace llvm {

struct StandInSubtarget {
  bool is64Bit() const, hasStdExtE() const, hasStdExtF() const, hasStdExtD() const;
  bool hasVendorXDsp() const, hasVendorXEffects() const, hasVendorXHard() const;
  bool isRegisterReservedByUser(Register) const;
  const TargetRegisterInfo *getRegisterInfo() const;
};

struct StandInSelector : SelectionDAGISel {
  const StandInSubtarget *Subtarget;
#include "Selector.inc"
};

struct StandInLowering : TargetLowering {
  void declare(const StandInSubtarget &Subtarget) {
#include "ISelLowering.inc"
  }
};

void reserve(const StandInSubtarget &STI, BitVector &SavedRegs) {
#include "Reserve.inc"
}

extern const MCRegisterClass RISCVMCRegisterClasses[];

struct RISCVOperand : MCParsedAsmOperand {
  static std::unique_ptr<RISCVOperand> createExpr(const MCExpr *, SMLoc, SMLoc, bool);
  template <class Pred> bool isSImmPred(Pred) const;
  template <class Pred> bool isUImmPred(Pred) const;
#include "Operand.inc"
};

struct StandInParser : MCTargetAsmParser {
  SMLoc getLoc() const;
  bool isRV64() const;
  ParseStatus parseRegister(OperandVector &), parseMemOpBaseReg(OperandVector &);
  bool parseRegister(MCRegister &, SMLoc &, SMLoc &) override;
#include "Parser.inc"
  bool validate(MCInst &Inst, OperandVector &Operands) {
#include "Validate.inc"
    return false;
  }
};

struct StandInDisassembler : MCDisassembler {
  void check(MCInst &MI, uint64_t Insn, DecodeStatus &Result) const {
#include "Decode.inc"
  }
};

} // namespace llvm

namespace clang {

namespace RISCV {
enum {
#include "BuiltinIDs.inc"
};
}

struct StandInSema : SemaRISCV {
  bool check(unsigned BuiltinID, CallExpr *TheCall) {
    switch (BuiltinID) {
#include "Sema.inc"
    }
    return false;
  }
};

// clang installs no header of its code generator.
struct Address {
  Address(llvm::Value *, llvm::Type *, CharUnits);
};

struct StandInCodeGen {
  using Value = llvm::Value;
  struct : llvm::IRBuilder<> {
    void CreateStore(Value *, Address);
  } &Builder;
  struct {
    llvm::Function *getIntrinsic(unsigned);
  } CGM;
  llvm::Type *Int8Ty, *Int16Ty, *Int32Ty, *Int64Ty, *FloatTy, *DoubleTy, *ResultType;

  Value *emit(unsigned BuiltinID, SmallVector<Value *, 4> Ops, llvm::Intrinsic::ID &ID) {
    namespace Intrinsic = llvm::Intrinsic;
    switch (BuiltinID) {
#include "CGBuiltin.inc"
    }
    return nullptr;
  }
};

} // namespace clang
