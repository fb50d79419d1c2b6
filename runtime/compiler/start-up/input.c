// `stdin`. It stands alone, so that firmware that only writes needs no `read`.

#include <unistd.h>

#include "linkage.h"
#include "stream.h"

static char buffer[STANDARD_BUFFER_SIZE];
static struct stream input = STREAM(0, __SRD, BY_DEVICE, buffer, __isakit_close);
WEAK FILE *const stdin = (FILE *)&input;

// Without `read`, the link fails.
__attribute__((used)) static __typeof__(&read) const needed = read;
