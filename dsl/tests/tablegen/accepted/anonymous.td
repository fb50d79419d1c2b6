// Anonymous records are numbered in order of evaluation, and equal uses of a class share one.
class Box<int n, string s = ""> { int N = n; string S = s; }
class Named { string Name = NAME; }
def : Named;
def shared { list<Box> boxes = [Box<1>, Box<1>, Box<n = 1>, Box<1, "">, Box<1, "">, Box<1, [{}]>]; }
foreach i = 0...2 in def : Named, Box<Box<i>.N>;
def ? : Named;

class Factorial<int n> { int result = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.result)); }
def factorial { int five = Factorial<5>.result; }

class Lazy<int n> { int m = n; Box early = Box<n>; Box late = Box<m>; }
def lazy : Lazy<20> { let m = 21; }

// An element that is outside its list does no harm while nothing needs it.
defvar seven = [7];
class Pick<int i> { int element = seven[i]; int safe = !if(i, 0, element); }
def picks { list<int> both = [Pick<0>.safe, Pick<1>.safe]; }

multiclass Pair<int n> { def : Box<n>; def _named : Named; }
defm : Pair<30>;
defm pair : Pair<31>;
multiclass Outer { defm : Pair<32>; }
defm outer : Outer;

// A loop over a known list unrolls where its multiclass is defined, and any other where that is used.
multiclass Rows<list<int> more> {
  foreach n = 40...41 in def : Box<Box<n>.N>;
  foreach n = more in def _more#n : Box<Box<n>.N>;
}
def : Box<42>;
defm rows : Rows<[43]>;
