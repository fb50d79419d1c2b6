class Register { int number = 0; }
def zero : Register;
multiclass Pair { def _a; }
defvar limit = 4;
deftype Word = bits<32>;

def a : Regster;
//~^ error: unknown class `Regster`

def b { Register r = zeor; }
//~^ error: unknown name `zeor`

defm c : Piar;
//~^ error: unknown multiclass `Piar`

def d : Pair;
//~^ error: unknown class `Pair`

def e : Register { let numbr = 1; }
//~^ error: `e` has no field `numbr`

def f { int n = zero.numbr; }
//~^ error: has no field `numbr`

let numbr = 1 in { def g : Register; def h : Register; }
//~^ error: has no field `numbr`

def zero;
//~^ error: `zero` is already defined

class Register;
//~^ error: `Register` is already defined

multiclass Pair { def _b; }
//~^ error: `Pair` is already defined

defvar limit = 5;
//~^ error: `limit` is already defined

defvar zero = 5;
//~^ error: `zero` is already defined

deftype Word = int;
//~^ error: `Word` is already defined

class Word;
//~^ error: `Word` is already defined

deftype Reg = Register;
//~^ error: cannot give a class another name

def i { int n = 1; defvar n = 2; }
//~^ error: `n` is already defined

def j { defvar n = 2; int n = 1; }
//~^ error: `n` is already defined

def k { int NAME; }
//~^ error: `NAME` is reserved

def l { string s = NAME; }
//~^ error: unknown name `NAME`

foreach n = 0...9 in def same;
//~^ error: `same` is already defined

def 1;
//~^ error: a record's name must be a known string

def m { Register r = !cast<Register>("later"); }
//~^ error: there is no record `later`

def n : Register { int own = n.number; }
//~^ error: cannot read its own field

def o : Register, Register;
//~^ error: already inherits from `Register`
