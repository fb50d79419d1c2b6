class Text<string s> {
  list<string> cut = [!substr(s, 1), !substr(s, 1, 2), !substr(s, !size(s)), !substr(s, 0, 100)];
  list<int> found = [!find(s, "an"), !find(s, "an", 2), !find(s, "z"), !find(s, "", 3), !size(s), !empty(s)];
  list<string> changed = [!subst("a", "aa", s), !tolower(s), !toupper(s), !strconcat(s, "-", s)];
  list<bit> matched = [!match(s, "^B(an)+a$"), !match(s, "[[:digit:]]"), !match(s, "n{2}|x")];
}
def banana : Text<"Banana">;
def joined {
  list<string> all = [!interleave(["a", "b"], ", "), !interleave([1, -2], ""), !interleave([0b10], "-"),
                      !interleave([]<string>, "-"), !interleave(["a", [{b}]], "")];
  list<bit> posix = [!match("d", "\\d"), !match("a.b", "a\\.b"), !match("]", "[]]"), !match("\\", "[\\]")];
}
class Shown { int n = 1; field bits<2> b; code c = [{z}]; }
def shown : Shown;
def reprs { list<string> all = [!repr(shown), !repr([shown]), !repr((shown 1:$x)), !repr(?), !repr(0b10), !repr("s")]; }
