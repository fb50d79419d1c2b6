// A few instructions from each of several extensions that llvm-mc knows, in the vocabulary of LLVM's RISC-V backend.
// The bits are from the extensions' specifications.

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

def byte_lane : RISCVOp<i32>, TImmLeaf<i32, [{ return isUInt<2>(Imm); }]> {
  let ParserMatchClass = UImmAsmOperand<2>;
  let DecoderMethod = "decodeUImmOperand<2>";
  let OperandType = "OPERAND_UIMM2";
}

def half_offset : RISCVOp, ImmLeaf<XLenVT, [{ return isShiftedUInt<5, 1>(Imm); }]> {
  let ParserMatchClass = UImmAsmOperand<6, "Lsb0">;
  let EncoderMethod = "getImmOpValue";
  let DecoderMethod = "decodeUImmOperand<6>";
  let MCOperandPredicate = [{ return MCOp.isImm(); }];
}

def near_label : Operand<OtherVT> {
  let ParserMatchClass = BareSImmNLsb0AsmOperand<11>;
  let PrintMethod = "printBranchOperand";
  let EncoderMethod = "getImmOpValueAsrN<1>";
  let DecoderMethod = "decodeSImmOperandAndLslN<11, 1>";
  let OperandType = "OPERAND_PCREL";
}

def IndexedAsmOperand : AsmOperandClass {
  let Name = "RegReg";
  let ParserMethod = "parseRegReg";
}
def Indexed : Operand<i32>, ComplexPattern<i32, 2, "SelectAddrRegReg"> {
  let ParserMatchClass = IndexedAsmOperand;
  let PrintMethod = "printRegReg";
  let MIOperandInfo = (ops GPR:$base, GPR:$index);
}

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

let Predicates = [HasStdExtZicond] in
def ZERO_IF_ZERO : ALU_rr<7, 5, "czero.eqz">, Sched<[WriteIALU, ReadIALU, ReadIALU]>;

let Predicates = [HasStdExtZbkb] in
def MIRROR : Unary_r<0x687, 5, "brev8">, Sched<[WriteBREV8, ReadBREV8]>;

let Predicates = [HasStdExtZabha] in
defm ADD_BYTE : AMO_rr_aq_rl<0, 0, "amoadd.b">;

let Predicates = [HasStdExtZalasr], mayLoad = 1, mayStore = 0, hasSideEffects = 0, rs2 = 0 in
def ACQUIRE : RVInstRAtomic<6, 1, 0, 1, OPC_AMO, (outs GPR:$rd), (ins GPRMemZeroOffset:$rs1), "lh.aq", "$rd, $rs1">;

let Predicates = [HasStdExtZkne, IsRV32] in
def ROUND : RVInstRBase<0, OPC_OP, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2, byte_lane:$lane), "aes32esi",
                        "$rd, $rs1, $rs2, $lane"> {
  bits<2> lane;
  let Inst{31-25} = {lane, 0b10001};
}

let Predicates = [HasStdExtZkne, IsRV64] in
def WIDE_ROUND : ALU_rr<0b0011001, 0, "aes64es">;

let Predicates = [HasVendorXVentanaCondOps], DecoderNamespace = "XVentana" in
def KEEP_IF_ZERO : RVInstR<0, 7, OPC_CUSTOM_3, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "vt.maskcn", "$rd, $rs1, $rs2">;

let Predicates = [HasVendorXCValu, IsRV32] in
def CLAMP : RVInstR<0b0111000, 3, OPC_CUSTOM_1, (outs GPR:$rd), (ins GPR:$rs1, uimm5:$rs2), "cv.clip", "$rd, $rs1, $rs2">;

let Predicates = [HasVendorXCVmem, IsRV32] in
def INDEXED_LOAD : RVInstR<0b0000100, 3, OPC_CUSTOM_1, (outs GPR:$rd), (ins (Indexed $rs1, $rs2):$address), "cv.lb",
                           "$rd, $address">;

let Predicates = [HasVendorXCVbi, IsRV32], isBranch = 1, isTerminator = 1 in
def BRANCH_IF : RVInstB<6, OPC_CUSTOM_0, (outs), (ins GPR:$rs1, simm5:$rs2, bare_simm13_lsb0_bb:$imm12), "cv.beqimm",
                        "$rs1, $rs2, $imm12">;

let Predicates = [HasVendorXAndesPerf], isBranch = 1, isTerminator = 1 in
def BRANCH_NEAR : RVInst<(outs), (ins GPR:$rs1, uimm7:$k, near_label:$to), "nds.beqc", "$rs1, $k, $to", [],
                         InstFormatNDS_BRANCH_10> {
  bits<5> rs1;
  bits<7> k;
  bits<10> to;
  let Inst = {to{9}, k{6}, to{8-4}, k{4-0}, rs1, 0b101, to{3-0}, k{5}, OPC_CUSTOM_2.Value};
}

let Predicates = [HasVendorXMIPSLSP] in
def LOAD_TWO : RVInstIBase<4, OPC_CUSTOM_0, (outs GPR:$rd, GPR:$second), (ins BasePtr:$rs1, uimm7_lsb00:$offset),
                           "mips.lwp", "$rd, $second, ${offset}(${rs1})"> {
  bits<5> second;
  bits<7> offset;
  let Inst{31-20} = {second, offset{6-2}, 0b01};
}

let Predicates = [HasVendorXwchc] in {
  def SHORT_HALF : RVInst16CL<1, 2, (outs GPRC:$rd), (ins GPRCMem:$rs1, half_offset:$offset), "qk.c.lhu",
                              "$rd, ${offset}(${rs1})"> {
    bits<6> offset;
    let Inst{12-10, 6-5} = offset{5-1};
  }
  def STACK_BYTE : RVInst16CIW<4, 0, (outs GPRC:$rd), (ins SPMem:$rs1, uimm4:$imm), "qk.c.lbusp", "$rd, ${imm}(${rs1})"> {
    bits<0> rs1;
    let Inst{12-5} = {0b00, imm{3-0}, 0b00};
  }
  def : CompressPat<(LHU GPRC:$rd, GPRCMem:$rs1, half_offset:$offset), (SHORT_HALF GPRC:$rd, GPRCMem:$rs1, half_offset:$offset)>;
}

def PseudoClampTwice : Pseudo<(outs GPR:$rd), (ins GPR:$rs1), []>;

//===----------------------------------------------------------------------===//
// Patterns
//===----------------------------------------------------------------------===//

def clamp_bits : SDNodeXForm<imm, [{
  return CurDAG->getTargetConstant(llvm::countr_one(N->getZExtValue()) + 1, SDLoc(N), N->getValueType(0));
}]>;
def clamp_bound : ImmLeaf<XLenVT, [{ return isUInt<30>(Imm) && isPowerOf2_32(Imm + 1); }], clamp_bits>;

def : PatGprGpr<riscv_czero_eqz, ZERO_IF_ZERO>;
def : Pat<(XLenVT (riscv_czero_nez GPR:$value, (riscv_setne (XLenVT GPR:$test)))), (KEEP_IF_ZERO GPR:$value, GPR:$test)>;
def : Pat<(i32 (sextloadi8 Indexed:$address)), (INDEXED_LOAD Indexed:$address)>;
def : Pat<(i32 (smax (smin GPR:$value, (i32 0)), (i32 -1))), (CLAMP GPR:$value, 0)>;
def : Pat<(brcond (XLenVT (setcc GPR:$a, simm5:$k, SETEQ)), bb:$to), (BRANCH_IF GPR:$a, simm5:$k, bb:$to)>;

def int_riscv_clamp : DefaultAttrsIntrinsic<[llvm_i32_ty], [llvm_i32_ty, llvm_i32_ty], [IntrNoMem]>;
def : PatGprImm<int_riscv_clamp, CLAMP, clamp_bound>;

// None of these can be read.
def SDT_Twice : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisSameAs<0, 1>]>;
def riscv_twice : SDNode<"RISCVISD::TWICE", SDT_Twice>;
def : PatGpr<riscv_twice, MIRROR>;
def : Pat<(i32 (extloadi8 Indexed:$address)), (INDEXED_LOAD Indexed:$address)>;
def : PatGprImm<int_riscv_clamp, CLAMP, ImmLeaf<XLenVT, [{ return RISCVMatInt::getIntMatCost(Imm) > 1; }]>>;
def : PatGpr<int_riscv_elsewhere, MIRROR>;
