// Parses XML with Expat.

#define BYTEORDER 1234
#define HAVE_MEMMOVE
#include <expat-sys/expat/lib/xmlrole.c>
#include <expat-sys/expat/lib/xmltok.c>
// This comes last, as its macros have the names of variables in the others.
#include <expat-sys/expat/lib/xmlparse.c>
#undef buffer

#include "../inputs.h"

static char text[1 << 14];
static unsigned sum;

static void on_element(void *data, const char *name, const char **attributes) {
  for (sum = sum * 33 + *name; *attributes; attributes++) sum += **attributes;
}

static void on_text(void *data, const char *text, int size) { sum += size; }

int main(void) {
  char *end = append(text, "<list>\n");
  end += make_records(end, sizeof text - 32,
                      "<item id=\"`\" kind='@'>\n  <title>@ @ &amp; @</title><!-- @ @ -->\n"
                      "  <body>@ @ @ <b>@</b> @ &#233; @ @.</body>\n  <@ size=\"`\"/>\n</item>\n");
  end = append(end, "</list>");
  for (int round = 0; round < REPEATS(199); round++) {
    XML_Parser parser = XML_ParserCreate(0);
    XML_SetHashSalt(parser, 1);
    XML_SetStartElementHandler(parser, on_element);
    XML_SetCharacterDataHandler(parser, on_text);
    if (XML_Parse(parser, text, end - text, 1) != XML_STATUS_OK) return 1;
    XML_ParserFree(parser);
  }
  printf("%x\n", sum);
}
