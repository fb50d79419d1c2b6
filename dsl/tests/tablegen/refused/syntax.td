class A<int n = 0> { int x = n; }
def op;

def a : A<1>
//~^ error: missing `;` after `>`

def b { int y = 1 int z = 2; }
//~^ error: missing `;` after `1`

def c { int y = 1 }
//~^ error: missing `;` after `1`

def d : A<1;
//~^ error: this `<` has no closing `>`

def e { list<int> l = [1, 2; }
//~^ error: this `[` has no closing `]`

def f { dag d = (op 1, 2]; }
//~^ error: this `(` has no closing `)`

def g { bits<2> b = {1, 0; }
//~^ error: this `{` has no closing `}`

def h { int y = 1;
//~^ error: this `{` has no closing `}`

def i { int y = ; }
//~^ error: expected a value, found `;`

def j { int in = 1; }
//~^ error: expected a name, found `in`

def k { let x 1; }
//~^ error: expected `=`, found `1`

def l : A<1 2>;
//~^ error: expected `,` or `>`, found `2`

def m { dag d = (op 1:x); }
//~^ error: expected a name that starts with `$`

def n { bits<y> b; }
//~^ error: expected a number, found `y`

def o { dag d = (op 1,); }
//~^ error: expected a value, found `)`

def p { string s = “a”; }
//~^ error: found the character U+201C

class Q {};
//~^ error: expected a statement

defm r;
//~^ error: expected `:`, found `;`

foreach v = [1] { def s # v; }
//~^ error: expected `in` before this `{`

if 1 { def t; }
//~^ error: expected `then` before this `{`

let x = 1 { def u : A; }
//~^ error: expected `in` before this `{`

def v;
clas W;
//~^ error: expected a statement, such as `def`, found `clas`

def w;
}
//~^ error: this `}` closes nothing

multiclass X {}
//~^ error: a multiclass must hold at least one statement

let x = 1 in { def y : A;
//~^ error: this `{` has no closing `}`
