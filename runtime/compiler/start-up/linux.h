// What the files that make Linux's system calls share.

#pragma once

// Makes the call. A failure sets `errno` to picolibc's number for it, and returns -1.
long __isakit_call(long number, long a, long b, long c, long d, long e);

// Writes what `stdout` holds, before the process may end with no `exit`.
void __isakit_flush_output(void);
