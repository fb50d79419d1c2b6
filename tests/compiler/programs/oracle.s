# The instructions of custom.isa, for plain clang.
.macro plus rd, rs1, rs2
.insn r CUSTOM_0, 0, 0, \rd, \rs1, \rs2
.endm
.macro plusi rd, rs1, imm:vararg
.insn i CUSTOM_0, 4, \rd, \rs1, \imm
.endm
.macro skipeq rs1, rs2, target
.insn b CUSTOM_0, 2, \rs1, \rs2, \target
.endm
.set number_a0, 10
.set number_a1, 11
.macro seven rd
.2byte 0x9000 | (number_\rd << 7)
.endm
.macro li48 rd, imm
.2byte 0x1f | (number_\rd << 7)
.4byte \imm
.endm
