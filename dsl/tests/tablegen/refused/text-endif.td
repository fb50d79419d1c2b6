#endif
//~^ error: `#endif` has no `#ifdef` or `#ifndef` before it
