// As little of a RISC-V target as the exported files need, over LLVM's own `Target.td`. It has LLVM's names.

include "llvm/Target/Target.td"

def Feature64Bit : SubtargetFeature<"64bit", "IsRV64", "true", "">;
def IsRV32 : Predicate<"!Subtarget->is64Bit()">, AssemblerPredicate<(all_of (not Feature64Bit))>;
def IsRV64 : Predicate<"Subtarget->is64Bit()">, AssemblerPredicate<(all_of Feature64Bit)>;
def RV64 : HwMode<[IsRV64]>;
def XLenVT : ValueTypeByHwMode<[DefaultMode, RV64], [i32, i64]>;
def XLenFVT : ValueTypeByHwMode<[DefaultMode, RV64], [f32, f64]>;
def XLenVecVT : ValueTypeByHwMode<[DefaultMode, RV64], [v4i8, v8i8]>;

class RISCVExtension<int major, int minor, string description>
    : SubtargetFeature<!tolower(!subst("FeatureVendor", "", NAME)), !subst("Feature", "Has", NAME), "true", description> {
  list<int> Version = [major, minor];
}
foreach name = ["F", "D"] in {
  def FeatureStdExt#name : RISCVExtension<2, 2, name>;
  def HasStdExt#name : Predicate<"Subtarget->hasStdExt" # name # "()">,
                       AssemblerPredicate<(all_of !cast<SubtargetFeature>("FeatureStdExt" # name))>;
}

let Namespace = "RISCV" in {
  def ABIRegAltName : RegAltNameIndex { let FallbackRegAltNameIndex = NoRegAltName; }
  def sub_32 : SubRegIndex<32>;
  def sub_gpr_even : SubRegIndex<32>;
  def sub_gpr_odd : SubRegIndex<32, 32>;
  class Numbered<string name, int number> : Register<name> { let HWEncoding = number; }
  def FRM : Register<"frm">;
  foreach i = 0...31 in {
    def X#i : Numbered<"x"#i, i>;
    def F#i#_F : Numbered<"f"#i, i>;
    let SubRegs = [!cast<Register>("F"#i#"_F")], SubRegIndices = [sub_32] in
    def F#i#_D : Numbered<"f"#i, i>;
  }
  foreach i = !range(0, 32, 2) in
    let SubRegs = [!cast<Register>("X"#i), !cast<Register>("X"#!add(i, 1))], SubRegIndices = [sub_gpr_even, sub_gpr_odd] in
    def !if(!eq(i, 0), "X0_Pair", "X"#i#"_X"#!add(i, 1)) : Numbered<"x"#i, i>;
}

class RISCVRegisterClass<list<ValueType> types, int alignment, dag members> : RegisterClass<"RISCV", types, alignment, members>;
class GPRRegisterClass<dag members> : RISCVRegisterClass<[XLenVT, XLenFVT, XLenVecVT], 32, members> {
  let RegInfos = RegInfoByHwMode<[DefaultMode, RV64], [RegInfo<32, 32, 32>, RegInfo<64, 64, 64>]>;
}
def GPR : GPRRegisterClass<(sequence "X%u", 0, 31)>;
def GPRNoX0 : GPRRegisterClass<(sub GPR, X0)>;
def GPRC : GPRRegisterClass<(sequence "X%u", 8, 15)>;
def GPRPair : RISCVRegisterClass<[untyped], 64, !dag(add, !instances<Register>("^X[0-9]+_"), ?)> { let Size = 64; }
def GPRPairRV32 : RegisterOperand<GPRPair>;
def GPRPairRV64 : RegisterOperand<GPRPair>;
def FPR32 : RISCVRegisterClass<[f32], 32, (sequence "F%u_F", 0, 31)>;
def FPR64 : RISCVRegisterClass<[f64], 64, (sequence "F%u_D", 0, 31)>;
def FPR32C : RISCVRegisterClass<[f32], 32, (sequence "F%u_F", 8, 15)>;
def FPR64C : RISCVRegisterClass<[f64], 64, (sequence "F%u_D", 8, 15)>;

class Number<string test> : Operand<XLenVT>, ImmLeaf<XLenVT, "return " # test # "(Imm);"> {
  let MCOperandPredicate = "return MCOp.isImm() && " # test # "(MCOp.getImm());";
}
foreach width = 1...7 in
  def uimm#width : Number<"isUInt<" # width # ">">;
foreach width = [8, 16, 20, 32] in
  def uimm#width : Operand<XLenVT>;
def simm5 : Number<"isInt<5>">;
def simm6 : Number<"isInt<6>">;
def simm12_lo : Number<"isInt<12>">;
def uimm7_lsb00 : Number<"isShiftedUInt<5, 2>">;
def uimm8_lsb00 : Number<"isShiftedUInt<6, 2>">;
def uimm8_lsb000 : Number<"isShiftedUInt<5, 3>">;
def uimm9_lsb000 : Number<"isShiftedUInt<6, 3>">;
def bare_simm13_lsb0 : Operand<OtherVT>;
def simm21_lsb0_jal : Operand<OtherVT>;

class InstFormat;
foreach name = ["B", "J", "Other"] in
  def InstFormat#name : InstFormat;

class Sized<int size, dag outputs, dag inputs, string mnemonic, string operands, list<dag> pattern, InstFormat format>
    : Instruction {
  let Namespace = "RISCV";
  let Size = size;
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = mnemonic # !if(!empty(operands), "", "\t" # operands);
  let Pattern = pattern;
  InstFormat Format = format;
}
class RVInst16<dag o, dag i, string m, string s, list<dag> p, InstFormat f> : Sized<2, o, i, m, s, p, f> { field bits<16> Inst; }
class RVInst<dag o, dag i, string m, string s, list<dag> p, InstFormat f> : Sized<4, o, i, m, s, p, f> { field bits<32> Inst; }
class RVInst48<dag o, dag i, string m, string s, list<dag> p, InstFormat f> : Sized<6, o, i, m, s, p, f> { field bits<48> Inst; }
class RVInst64<dag o, dag i, string m, string s, list<dag> p, InstFormat f> : Sized<8, o, i, m, s, p, f> { field bits<64> Inst; }

// The manual's table of major opcodes, row by row.
class RISCVOpcode<int value> { bits<7> Value = value; }
defvar opcodes = [
  "LOAD", "LOAD_FP", "CUSTOM_0", "MISC_MEM", "OP_IMM", "AUIPC", "OP_IMM_32", "LONG_48",
  "STORE", "STORE_FP", "CUSTOM_1", "AMO", "OP", "LUI", "OP_32", "LONG_64",
  "MADD", "MSUB", "NMSUB", "NMADD", "OP_FP", "OP_V", "CUSTOM_2", "LONG_48B",
  "BRANCH", "JALR", "RESERVED", "JAL", "SYSTEM", "OP_VE", "CUSTOM_3"];
foreach i = !range(opcodes) in
  def !strconcat("OPC_", opcodes[i]) : RISCVOpcode<!add(!mul(i, 4), 3)>;

class Major<RISCVOpcode op, dag o, dag i, string m, string s> : RVInst<o, i, m, s, [], InstFormatOther> {
  let Inst{6-0} = op.Value;
}
class RVInstIBase<bits<3> f3, RISCVOpcode op, dag o, dag i, string m, string s> : Major<op, o, i, m, s> {
  bits<5> rs1;
  bits<5> rd;
  let Inst{19-7} = {rs1, f3, rd};
}
class RVInstI<bits<3> f3, RISCVOpcode op, dag o, dag i, string m, string s> : RVInstIBase<f3, op, o, i, m, s> {
  bits<12> imm12;
  let Inst{31-20} = imm12;
}
class RVInstRBase<bits<3> f3, RISCVOpcode op, dag o, dag i, string m, string s> : RVInstIBase<f3, op, o, i, m, s> {
  bits<5> rs2;
  let Inst{24-20} = rs2;
}
class RVInstR<bits<7> f7, bits<3> f3, RISCVOpcode op, dag o, dag i, string m, string s> : RVInstRBase<f3, op, o, i, m, s> {
  let Inst{31-25} = f7;
}
class RVInstR4<bits<2> f2, bits<3> f3, RISCVOpcode op, dag o, dag i, string m, string s> : RVInstRBase<f3, op, o, i, m, s> {
  bits<5> rs3;
  let Inst{31-25} = {rs3, f2};
}
class Sources<bits<3> f3, RISCVOpcode op, dag o, dag i, string m, string s> : Major<op, o, i, m, s> {
  bits<12> imm12;
  bits<5> rs2;
  bits<5> rs1;
  let Inst{24-12} = {rs2, rs1, f3};
}
class RVInstS<bits<3> f3, RISCVOpcode op, dag o, dag i, string m, string s> : Sources<f3, op, o, i, m, s> {
  let Inst{31-25} = imm12{11-5};
  let Inst{11-7} = imm12{4-0};
}
class RVInstB<bits<3> f3, RISCVOpcode op, dag o, dag i, string m, string s> : Sources<f3, op, o, i, m, s> {
  let Inst{31-25} = imm12{11, 9-4};
  let Inst{11-7} = imm12{3-0, 10};
}
class RVInstU<RISCVOpcode op, dag o, dag i, string m, string s> : Major<op, o, i, m, s> {
  bits<20> imm20;
  bits<5> rd;
  let Inst{31-7} = {imm20, rd};
}
class RVInstJ<RISCVOpcode op, dag o, dag i, string m, string s> : RVInstU<op, o, i, m, s> {
  let Inst{31-12} = imm20{19, 9-0, 10, 18-11};
}

def WriteIALU : SchedWrite;
def ReadIALU : SchedRead;

// The standard instructions that the tests' Pats select. Their bits do not matter.
class Standard<int number, DAGOperand source, string mnemonic>
    : RVInst<(outs GPR:$rd), (ins GPR:$rs1, source:$rs2), mnemonic, "$rd, $rs1, $rs2", [], InstFormatOther> {
  bits<5> rd;
  bits<5> rs1;
  bits<5> rs2;
  let Inst{31-15} = number;
  let Inst{14-0} = {rd, rs1, rs2};
  let hasSideEffects = 0;
  let mayLoad = 0;
  let mayStore = 0;
}
def ixlenimm : Operand<XLenVT>;
def ADD : Standard<0, GPR, "add">;
def SUB : Standard<1, GPR, "sub">;
def ADDI : Standard<2, ixlenimm, "addi">;
def ORI : Standard<6, ixlenimm, "ori">;
def XORI : Standard<7, ixlenimm, "xori">;
def SLLI : Standard<3, ixlenimm, "slli">;

defm : RemapAllTargetPseudoPointerOperands<GPR>;
def StandInInstrInfo : InstrInfo { let guessInstructionProperties = false; }
def StandInWriter : AsmWriter { let PassSubtarget = true; }
def StandInParser : AsmParser { let AllowDuplicateRegisterNames = true; }
def RISCV : Target {
  let InstructionSet = StandInInstrInfo;
  let AssemblyWriters = [StandInWriter];
  let AssemblyParsers = [StandInParser];
}
