include <a.td>
//~^ error: expected a file name in double quotes
