def a { code c = [{ open } ]; }
//~^ error: this code block has no closing
