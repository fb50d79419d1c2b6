.include "steps.inc"
.equ BIG, 0x12345678
.set step, 1

.macro twice op, register, operand   # The mnemonic is an argument.
  \op \register, \register, \operand
  \op \register, \register, \operand
.endm

.macro count_to limit
  li a1, \limit
.Lagain\@:
  plusi a0, a0, step
  skipeq a0, a1, .Ldone\@
  skipeq zero, zero, .Lagain\@
.Ldone\@:
.endm

.globl _start
_start:
  seven a0; /* 14; plus */ plus a0, a0, a0; count_to 20
  .set step, 2
  count_to 30
  twice plusi, a0, 3                 // 36
  twice addi, a0, 2
  .rept 2
    seven a1
    plus a0, a0, a1                  # 54
  .endr
  .irp n, 1, 2, 3
    plusi a0, a0, \n*step            # 66
  .endr
  .if step == 1
    plusi a0, a0, 5000
  .endif
  add_included 4                     # 74
1:
  skipeq a0, a0, 1f
  call elsewhere
  li48 a1, BIG
  c.nop
  .p2align 4
1:
  li48 a1, BIG+1
  bnez a1, 2f
  skipeq a0, a0, 1b
2:
  li a7, 93
  ecall
elsewhere:
  ret
