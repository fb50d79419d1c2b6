class Base { int n = 1; }
class Derived : Base;
def x10 : Base;
def x9 : Derived;
class Asks<Base b> { bit derived = !isa<Derived>(b); string name = !cast<string>(b); int n = b.n; }
def asks_base : Asks<x10>;
def asks_derived : Asks<x9>;
defvar so_far = !instances<Base>();
def y : Base {
  list<Base> earlier = so_far;
  list<Base> matching = !instances<Base>("^x");
  list<bit> exists = [!exists<Base>("x9"), !exists<Derived>("x10"), !exists<Base>("z"), !exists<Base>("y")];
  list<bit> is = [!isa<int>("a"), !isa<bit>(5), !isa<Base>(1)];
  list<Base> common = [!if(1, x9, x10), !subst(x9, x10, x9), !cast<Base>("x" # 9)];
  bits<3> from_int = !cast<bits<3>>(5);
  int from_bits = !cast<int>(0b11);
  string from_number = !cast<string>(0b11);
}
