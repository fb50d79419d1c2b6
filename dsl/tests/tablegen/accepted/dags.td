class Operator;
def op : Operator;
def other : Operator;
class Dags<dag d> {
  dag joined = !con(d, (? 3:$c), (op));
  list<dag> made = [!dag(op, [1, 2], ["a", ?]), !dag(op, ?, ["a"]), !dag(?, [op], ?)];
  list<dag> changed = [!setdagop(d, other), !setdagopname(d, "n"), !setdagarg(d, "a", ?), !setdagarg(d, 1, 5),
                       !setdagname(d, 0, "z"), !setdagname(d, "a", ?)];
  dag mapped = !foreach(x, !setdagarg(d, 0, op), !subst(op, other, x));
  dag rebuilt = (!getdagop(d) !size(d), !empty(d));
  Operator operator = !getdagop<Operator>(d);
  list<string> names = [!getdagopname(d), !getdagname(d, 0), !getdagname(d, 1)];
  list<int> args = [!getdagarg<int>(d, "a"), !getdagarg<int>(d, 1)];
}
def dags : Dags<(op:$root 1:$a, (op op:$b))>;
def forms { dag all = (!cast<Operator>("op") $lone, ?:$unset, "s", [{c}], [1], {1, 0}, -1); }
def results { dag several = ([op, other]:$n 1); }
