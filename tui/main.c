/* The only file that sees both the importers and the screen. */
#include "import/import.h"
#include "tui/commands/dispatch.h"
#include "tui/screen/signals.h"

#include <locale.h>

int main(int argc, char **argv)
{
    /* Only the character set: numbers are read and written the same way everywhere. */
    setlocale(LC_CTYPE, "");
    signals_catch();
    const int status = cli_run(argc, (const char *const *)argv, &import_loader, stdout, stderr);
    signals_reraise();
    return status;
}
