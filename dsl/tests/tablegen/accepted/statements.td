class Item<int n = 0> { int N = n; string Note = ""; }
foreach i = {1, 5-7} in def set # i : Item<i>;
foreach i = 2-0 in def down # i;
foreach i = 3 in def single # i;
foreach i = [1, 2] in foreach j = !range(i) in { defvar sum = !add(i, j); def pair # i # j : Item<sum>; }
foreach s = ["x", "y"] in def s # _word { string S = s; }
foreach i = []<int> in def never;

if 1 then if 0 then def dangling_then; else def dangling_else;
foreach i = 0...2 in if !eq(i, 0) then def zero; else if !eq(i, 1) then { def one; } else def two;
if !exists<Item>("later") then def saw_later; else def saw_nothing;
def later : Item;

let Note = "outer", N = 1 in {
  defvar local = 2;
  let N = local in def nested : Item;
  def overridden : Item { let Note = "own"; }
  class Preset : Item;
}
def preset : Preset;

defset list<Item> all = {
  def a : Item;
  defset list<Item> some = { foreach i = 0...1 in def : Item<i>; }
}
def sets { list<Item> All = all; list<Item> Some = some; }

// After `#` and in a def's name, a global name stands for its own spelling.
defvar word = "value";
def word # 1 { string left = word # "!"; string right = "!" # word; string trailing = 0b11 #; }

assert !eq(word, "value"), "the variable";
class Small<int n> { assert !lt(n, 4), "too large: " # n; dump "n is " # n; }
def small : Small<3>;
dump small;
