// What fails only because something before it failed gets no error of its own.

class Broken { int n = "s"; }
//~^ error: `n` has type `int`
def a : Broken;
def b { Broken uses = a; }

defvar v = missing;
//~^ error: unknown name `missing`
def c { int n = v; }

multiclass Pair { def _low : Absent; }
//~^ error: unknown class `Absent`
defm pair : Pair;
def d { dag uses = (pair_low); }

foreach i = nothing in def reg # i { int n = i; }
//~^ error: unknown name `nothing`
def e { dag uses = (reg0); }

def unfinished { int n = ; }
//~^ error: expected a value
def f { dag uses = (unfinished); }

def g {
  int first = "s";
  //~^ error: `first` has type `int`
  string second = 1;
  //~^ error: `second` has type `string`
  int third = first;
}
