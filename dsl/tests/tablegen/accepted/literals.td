// Numbers, strings, code, and the names that start with a digit.
/* Comments /* nest */. */
def numbers {
  int decimal = 010;
  int signed = +5;
  int least = -9223372036854775808;
  int wraps = 18446744073709551615;
  int hex = 0xFFffFFffFFffFFfe;
  int binary = 0b101;
  list<int> truth = [true, false];
}
def strings {
  string escapes = "a\tb\n\\\'\"";
  string joined = "one" "two"
                  "three";
  code plain = "a string";
  string block = [{ any "text" // at all /* here
  }];
  string mixed = "a" # block;
  string slashes = "// and /* stay";
}
def 1a;
def 0b2;
def 0xg;
def "a b";
deftype Row = list<bits<2>>;
def aliased { Row row = [1, 0b10,]; }
