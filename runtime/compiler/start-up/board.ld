/* Firmware that lies in one region, `ram`: code, constants, data, the heap, and the stack from the top down. */

ENTRY(_start)

SECTIONS {
  /* QEMU starts at the first address. Our start-up code is linked only if the program has none. */
  .text : {
    KEEP(*(.text.isakit_reset))
    KEEP(*(.text.init.enter .text._start .init))
    KEEP(*(.text.init .text.start .text.entry .text.boot))
    *(.text .text.*)
  } >ram
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } >ram

  /* picolibc's own start-up expects the first two arrays to be one. */
  .init_array : ALIGN(8) {
    PROVIDE_HIDDEN(__bothinit_array_start = .);
    PROVIDE_HIDDEN(__preinit_array_start = .);
    KEEP(*(.preinit_array))
    PROVIDE_HIDDEN(__preinit_array_end = .);
    PROVIDE_HIDDEN(__init_array_start = .);
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
    KEEP(*(.init_array))
    PROVIDE_HIDDEN(__init_array_end = .);
    PROVIDE_HIDDEN(__bothinit_array_end = .);
  } >ram
  .fini_array : ALIGN(8) {
    PROVIDE_HIDDEN(__fini_array_start = .);
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*)))
    KEEP(*(.fini_array))
    PROVIDE_HIDDEN(__fini_array_end = .);
  } >ram
  .eh_frame : { *(.eh_frame) } >ram
  .tohost : { KEEP(*(.tohost .htif)) } >ram

  .data : { *(.data .data.*) } >ram
  .got : { *(.got .got.plt) } >ram
  .sdata : {
    PROVIDE(__global_pointer$ = . + 0x800);
    *(.sdata .sdata.*)
  } >ram

  /* The one thread uses its data in place. */
  .tdata : { *(.tdata .tdata.*) } >ram
  .tbss : { *(.tbss .tbss.* .tcommon) } >ram
  __tls_base = SIZEOF(.tdata) ? ADDR(.tdata) : ADDR(.tbss);
  __bss_start = __tls_base + SIZEOF(.tdata);

  .bss (NOLOAD) : {
    . += SIZEOF(.tbss) + ALIGNOF(.tbss);
    *(.sbss .sbss.* .bss .bss.* COMMON)
    . = ALIGN(16);
    __bss_end = .;
  } >ram
  PROVIDE(_end = .);
  PROVIDE(end = .);

  /* The stack has a quarter of what is left, unless `__stack_size` says otherwise. */
  PROVIDE(__heap_start = .);
  __stack = (ORIGIN(ram) + LENGTH(ram)) & ~15;
  PROVIDE(__heap_end = __stack - (DEFINED(__stack_size) ? __stack_size : (__stack - __bss_end) / 4));
  ASSERT((DEFINED(__stack_size) ? __stack_size : 0) <= __stack - __bss_end, "__stack_size is more than the RAM has left")
}
