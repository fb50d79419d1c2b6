#ifdef A
#else
#else
//~^ error: this is a second `#else`
