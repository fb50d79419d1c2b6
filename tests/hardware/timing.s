# Each kind of instruction that PicoRV32 times in its own way, before each size and alignment of the next.

.macro each text:vararg
  .irp before, "", c.nop
    .irp after, c.nop, "lui a3, 0x12345"
      .balign 4
      \before
      \text
      \after
1:    \after
    .endr
  .endr
.endm

.section .init, "ax"
.globl _start
_start:
  li s0, 0x80100000
  li s1, 1
  li a1, 27

  each add a0, a1, s1
  each c.add a0, a1
  each lw t0, 0(s0)
  each c.lw a0, 0(s0)
  each sb a0, 1(s0)
  each slli a0, a1, 0
  each c.slli a0, 13
  each sra a0, s1, a1
  each mul a0, a1, a1
  each mulhu a0, a1, a1
  each div a0, a1, s1
  each rdcycle a0
  each fence
  each beq s1, a1, 1f
  each bne s1, a1, 1f
  each c.beqz s1, 1f
  each c.bnez s1, 1f
  each jal t0, 1f
  each c.j 1f
  each call leaf
  each index a0, a1, s1
  each mul16 a0, a1, s1
  each crc.byte a0, a1

  li t0, 0x100000
  li t1, 0x5555
  sw t1, 0(t0)

leaf:
  ret
