#ifdef A
//~^ error: this has no `#endif`
