class A { bits<4> b = 0; int n = 0; }
class B { string n = ""; }
def op;

def a : A { let n = "s"; }
//~^ error: `n` has type `int`, so it cannot hold `"s"`

def b : A { let b = 16; }
//~^ error: 16 does not fit in `bits<4>`

def c : A { let b = 0b101; }
//~^ error: cannot hold `0b101`

def d : A { let b{1-0} = 4; }
//~^ error: 4 does not fit in `bits<2>`

def e : A { let b{1-0} = 0b111; }
//~^ error: gets 2 bits here

def f : A { let b{4} = 1; }
//~^ error: has no bit 4

def g : A { let b{1, 1} = 0; }
//~^ error: gets its bit 1 twice

def h : A { let n{0} = 1; }
//~^ error: has no bits to set

def i : A { let n = n; }
//~^ error: cannot be set to itself

def j : A { let n = !add(n, 1); }
//~^ error: `n` is unset, or depends on itself

def k { int u; int v = u; }
//~^ error: `u` is unset

def l : A, B;
//~^ error: `n` is declared as `string`

def m : A { bit x = b{4}; }
//~^ error: there is no bit 4

def n : A { bit x = n{0}; }
//~^ error: bits cannot be picked from

def o : A { bit x = b{n}; }
//~^ error: a range needs an `int` that is known here

def p : A { bit x = b{-1}; }
//~^ error: cannot hold a negative number

let b{0} = 1 in def q : A;
//~^ error: names bits in `<>`

def r { bits<2> x = {"s", 1}; }
//~^ error: expected bits

def s : A { bits<5> x = {!if(n, b, b), 1}; }
//~^ error: can give only one bit here

def t { int x = 18446744073709551616; }
//~^ error: does not fit in 64 bits

def u { string x = "\q"; }
//~^ error: unknown escape `\q`

def v { list<int> x = [1, "s"]; }
//~^ error: the elements before this have type `int`

def w { list<int> x = ["s"]; }
//~^ error: expected a list of `int`

def x { int y = [1]; }
//~^ error: but this is a list

defvar y = [];
//~^ error: the type of this list is unknown

def z { dag d = (1 2); }
//~^ error: a dag's operator must be

def aa { string s = "a" # ?; }
//~^ error: `?` cannot be pasted

def ab { list<int> l = [1]; int e = l[1]; }
//~^ error: the index 1 is outside the list

def ac { list<int> l = [1]; int e = l["s"]; }
//~^ error: an index must be an `int`

def ad : A { int e = n[0]; }
//~^ error: elements cannot be picked from
