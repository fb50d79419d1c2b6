#define A 1
//~^ error: only a comment may follow `#define` on its line
