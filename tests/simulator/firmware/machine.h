// What the firmware of these tests shares: CSRs, the CLINT, and a trap entry that saves every integer register.

#include <stdint.h>
#include <stdio.h>

typedef unsigned long word;

#define READ(csr) ({ word value; __asm__ volatile("csrr %0, " #csr : "=r"(value)); value; })
#define WRITE(csr, value) __asm__ volatile("csrw " #csr ", %0" : : "r"((word)(value)) : "memory")
#define SET(csr, bits) __asm__ volatile("csrs " #csr ", %0" : : "r"((word)(bits)) : "memory")
#define CLEAR(csr, bits) __asm__ volatile("csrc " #csr ", %0" : : "r"((word)(bits)) : "memory")

enum { MIE = 1 << 3, MPIE = 1 << 7, MPP = 3 << 11, FS = 3 << 13, MPRV = 1 << 17, TW = 1 << 21 };
enum { SOFTWARE = 1 << 3, TIMER = 1 << 7 };
enum { R = 1, W = 2, X = 4, TOR = 8, NA4 = 16, NAPOT = 24, LOCK = 128 };

#define CLINT(offset) (*(volatile uint32_t *)(0x2000000 + (offset)))
#define MSIP CLINT(0)

static inline uint32_t now(void) { return CLINT(0xbff8); }

static inline void ring_at(uint64_t time) {
  CLINT(0x4004) = -1;
  CLINT(0x4000) = time;
  CLINT(0x4004) = time >> 32;
}

// The pc has the place of x0.
struct frame { word x[32]; };

// It gives the frame to go on with.
struct frame *on_trap(struct frame *frame);
void trap_entry(void);

#if __riscv_xlen == 64
#define SIZES ".macro put r, n\n sd \\r, \\n * 8(sp)\n .endm\n .macro get r, n\n ld \\r, \\n * 8(sp)\n .endm\n .set FRAME, 256\n"
#else
#define SIZES ".macro put r, n\n sw \\r, \\n * 4(sp)\n .endm\n .macro get r, n\n lw \\r, \\n * 4(sp)\n .endm\n .set FRAME, 128\n"
#endif
#define EACH ".irp n, 1,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"

__asm__(SIZES ".text\n .balign 4\n .globl trap_entry\n trap_entry:\n addi sp, sp, -FRAME\n"
        EACH " put x\\n, \\n\n .endr\n"
        " csrr t0, mepc\n put t0, 0\n mv a0, sp\n call on_trap\n mv sp, a0\n get t0, 0\n csrw mepc, t0\n"
        EACH " get x\\n, \\n\n .endr\n"
        " addi sp, sp, FRAME\n mret\n");

static inline void allow_everything(void) {
  WRITE(pmpaddr15, -1);
#if __riscv_xlen == 64
  SET(pmpcfg2, (word)(NAPOT | R | W | X) << 56);
#else
  SET(pmpcfg3, (word)(NAPOT | R | W | X) << 24);
#endif
}

#define ENTER_USER_MODE() ({ CLEAR(mstatus, MPP); __asm__ volatile("lla t0, 1f\n csrw mepc, t0\n mret\n 1:" : : : "t0", "memory"); })

// Runs some assembly. A handler that calls `report` goes on after it, in machine mode.
static volatile word resume_at;
#define TRY(text, address)                                                                                             \
  ({                                                                                                                   \
    printf("%-28s", text);                                                                                             \
    __asm__ volatile("lla t0, 1f\n" STORE " t0, %0\n mv a0, %1\n" text "\n 1:"                                         \
                     : "=m"(resume_at) : "r"((word)(address)) : "t0", "a0", "a1", "ra", "memory");                     \
    printf("\n");                                                                                                      \
  })
#if __riscv_xlen == 64
#define STORE "sd"
#else
#define STORE "sw"
#endif

static inline struct frame *report(struct frame *frame) {
  printf("cause %lu, pc %lx, value %lx, status %lx", READ(mcause), frame->x[0], READ(mtval), READ(mstatus) & 0x3fffff & ~FS);
  frame->x[0] = resume_at;
  SET(mstatus, MPP);
  return frame;
}
