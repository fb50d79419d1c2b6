class Ops<int a, int b> {
  list<int> arithmetic = [!add(a, b, 1), !sub(a, b), !mul(a, b, 2), !div(a, b)];
  list<int> logic = [!and(a, b, -1), !or(a, b, 64), !xor(a, b, 1), !not(a), !logtwo(b)];
  list<int> shifts = [!shl(a, b), !sra(a, b), !srl(a, b)];
  list<bit> order = [!eq(a, b), !ne(a, b), !lt(a, b), !le(a, b), !gt(a, b), !ge(a, b)];
  string sign = !cond(!lt(a, 0): "negative", !eq(a, 0): "zero", true: "positive",);
  int guarded = !if(a, !div(b, a), ?);
  int short = !and(a, !div(b, a));
}
def negative : Ops<-7, 2>;
def zero : Ops<0, 9>;
def huge : Ops<0x7fffffffffffffff, 63>;
def mixed {
  list<int> sums = [!add(0b11, true), !if(0b10, 1, 2)];
  list<bit> tests = [!eq(0b1, 1), !lt("a", "b"), !ge("a", "ab"), !eq(zero, zero), !ne(zero, huge)];
  list<int> set = [!initialized(?), !initialized(1), !initialized([?]<int>)];
}
