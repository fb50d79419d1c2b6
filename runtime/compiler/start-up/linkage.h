// How the start-up files bind to the program around them.

#pragma once

// A program may define it for itself.
#define WEAK __attribute__((weak))

// Marks a function that firmware need not have. Without FIRMWARE, system.c and the C library have them all.
#ifdef FIRMWARE
#define OPTIONAL WEAK
#else
#define OPTIONAL
#endif

// The address of something weak, or null. It is read from data: code would take it from a GOT, which few scripts place.
#define LINKED(name) ({ static __typeof__(&name) const volatile address = &name; address; })
