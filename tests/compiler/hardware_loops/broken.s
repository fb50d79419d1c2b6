# Each comment has a part of the error that its line must get.
.macro adds n
  .rept \n
    addi a0, a0, 1
  .endr
.endm
.option norvc
.balign 4
  cv.setupi 0, 2, 1f    # needs at least 3 instructions, and this one has 2
  adds 2
1:cv.setup 0, a1, 1f    # no compressed instruction, and this one has `c.addi a0, 1` at byte 8
  adds 2
.option rvc
  adds 2
.option norvc
1:cv.setup 1, a1, 1f    # no branch or jump, and this one has `beq a0, zero, 12` at byte 0
  beqz a0, 1f
  adds 2
1:cv.starti 0, 1f
  cv.endi 0, 2f         # has `fence.i` at byte 4
1:adds 1
  fence.i
  adds 1
2:cv.setup 0, a1, 1f    # must not set its own level
  cv.counti 0, 3
  adds 2
1:cv.setup 1, a1, 2f    # at least 8 bytes after the one inside it, and this one ends 4 after
  cv.setup 0, a1, 1f
  adds 3
1:adds 1
2:cv.setup 0, a1, 2f
  cv.setup 1, a1, 1f    # level 0 must lie inside the one of level 1
  adds 3
1:adds 2
2:j 1f
  cv.setup 0, a1, 2f    # a jump leads to byte 4 of this one
  adds 1
1:adds 2
2:cv.endi 0, 1f
  cv.starti 0, 2f       # must end after its start
1:adds 3
2:.2byte 1
  cv.setup 0, a1, 16    # must be aligned to 4 bytes
  adds 3
