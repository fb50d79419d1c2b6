#define ONE
#ifdef ONE // a comment
def one;
  #ifndef TWO
  def not_two;
  #else
  def two; "this is not read
  #endif
#else
  #define TWO
  #ifdef ONE
  def dead;
  #endif
#endif
#ifdef TWO
def leaked;
#endif
/* before */ #ifndef TWO /* after */
def pasted
  #ifdefined;
#endif
def inside {
  list<int> values = [1,
#ifdef ONE
  2,
#endif
  3];
  code text = [{
#endif
  }];
}
