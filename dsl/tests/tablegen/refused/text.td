def a { string s = "open; }
//~^ error: this string has no closing `"`

include "absent.td"
//~^ error: cannot find `absent.td`

/* open /* nested */
//~^ error: this comment has no closing
