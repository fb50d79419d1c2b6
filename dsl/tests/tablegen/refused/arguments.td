class A<int n, bits<2> b = 0> { int N = n; bits<2> B = b; }
multiclass M<string s> { def _a { string S = s; } }

def a : A;
//~^ error: `A` needs a value for `n`

def b : A<1, 2, 3>;
//~^ error: too many arguments: `A` takes 2

def c : A<"s">;
//~^ error: `n` of `A` has type `int`, but this is `"s"`

def d : A<1, 4>;
//~^ error: 4 does not fit in `bits<2>`

def e : A<1, 0b100>;
//~^ error: `b` of `A` has type `bits<2>`

def f : A<1, n = 2>;
//~^ error: `n` is given twice

def g : A<b = 1, 2>;
//~^ error: cannot follow one with a name

def h : A<1, c = 2>;
//~^ error: `A` has no parameter `c`

def i : A<n = ?>;
//~^ error: given by name cannot be `?`

defm j : M<1>;
//~^ error: `s` of `M` has type `string`

defm k : M;
//~^ error: `M` needs a value for `s`

def l { A a = A<>; }
//~^ error: `A` needs a value for `n`

class Twice<int n, int n>;
//~^ error: `n` is already defined

class Default<int n = "s">;
//~^ error: `n` has type `int`, so it cannot hold
