class Op<int width> { int Width = width; string Name = NAME; bit Flag = 0; }
class Extra<string tag> { string Tag = tag # NAME; }

multiclass Sizes<int base, int step = !mul(base, 2)> {
  def _small : Op<base>;
  def big_ # NAME : Op<step>;
  def NAME : Op<0> { Op small = !cast<Op>(NAME # "_small"); }
}
defm add : Sizes<8>;
let Flag = 1 in defm sub : Sizes<step = 1, base = 2>, Extra<"t">;

multiclass Counted<int count> {
  defvar last = !sub(count, 1);
  assert !gt(count, 0), "no rounds";
  foreach i = !range(count) in {
    if !eq(i, last) then def _last : Op<i>;
    else let Flag = 1 in def _ # i : Op<i>;
  }
}
multiclass Both<int n> : Sizes<n>, Counted<n> { defm _inner : Counted<1>; }
multiclass Alias : Counted<2>;
multiclass Unprefixed { defm "" : Alias; }
multiclass Again { def a; defm b : Again; }
defm both : Both<2>;
defm plain : Unprefixed;
defm again : Again;
foreach n = [1, 2] in defm looped # n : Counted<n>, Extra<"n" # n>;
