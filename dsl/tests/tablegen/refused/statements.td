class A;
class Small<int n> { assert !lt(n, 4), "too large: " # n; }
multiclass M<int n> { def _a : Small<n>; }
multiclass Even<int n> { assert !not(!and(n, 1)), "odd"; def _a; }

assert 0, "plainly false";
//~^ error: assertion failed: plainly false

assert "s", "m";
//~^ error: an assertion needs a known bit or number

def a : Small<4>;
//~^ error: assertion failed: too large: 4

foreach i = 0...9 in def b # i : Small<i>;
//~^ error: assertion failed: too large: 4

defm c : M<5>;
//~^ error: assertion failed: too large: 5

defm d : Even<1>;
//~^ error: assertion failed: odd

def e { Small s = Small<6>; }
//~^ error: assertion failed: too large: 6

dump 1;
//~^ error: `dump` needs a string

if "s" then def f;
//~^ error: this condition cannot be worked out

foreach i = "s" in def g # i;
//~^ error: `foreach` needs a list or a range

foreach i = [1] in foreach j = 0...i in def h # j;
//~^ error: a range needs an `int` that is known here

foreach i = [1] in class I;
//~^ error: a class cannot stand inside

if 1 then multiclass J { def a; }
//~^ error: a multiclass cannot stand inside

multiclass K { defset list<A> s = {} }
//~^ error: a `defset` cannot stand inside a multiclass

defset A l = { def l1 : A; }
//~^ error: the type of a `defset` must be a list

defset list<A> m = { def m1; }
//~^ error: `m1` is no `A`
