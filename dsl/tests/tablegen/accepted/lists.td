class Lists<list<int> l> {
  int second = l[1];
  list<list<int>> slices = [l[0,], l[2...0, 1], l[[1, 0]], l[0-1], l[[2], 0]];
  list<int> ends = [!head(l), !size(l), !empty(l)] # !tail(l);
  list<int> joined = !listconcat(l, [], [9]) #;
  list<int> removed = !listremove(l, [2, 7]);
  list<list<int>> repeated = !listsplat(l, 2);
  list<int> flat = !listflatten(repeated) # !listflatten(l);
  list<int> large = !filter(x, l, !gt(x, 1));
  list<list<int>> table = !foreach(x, l, !foreach(y, l, !mul(x, y)));
  list<int> reversed = !foldl([]<int>, l, done, x, [x] # done);
  list<list<int>> ranges = [!range(l), !range(2), !range(-2), !range(1, 4), !range(5, 0, -2), !range(3, 1)];
}
def lists : Lists<[1, 2, 3]>;
def converted { list<bit> flags = [1, 0]; list<bits<2>> pairs = [1, 0b10]; list<int> holes = [?, 1]; }
