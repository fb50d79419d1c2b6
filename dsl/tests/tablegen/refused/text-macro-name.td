#ifndef 1
//~^ error: expected a name after `#ifndef`
