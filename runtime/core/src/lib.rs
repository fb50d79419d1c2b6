//! What the code that isakit generates compiles against.
