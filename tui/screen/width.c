#include "tui/screen/width.h"

#include "core/base/alloc.h"
#include "core/base/utf8.h"

#include <locale.h>
#include <pthread.h>
#include <wchar.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

static locale_t utf8_locale;

static void find_utf8_locale(void)
{
    static const char *const names[] = {"C.UTF-8", "en_US.UTF-8", "UTF-8", ""};
    for (size_t i = 0; !utf8_locale && i < COUNT_OF(names); i++)
        utf8_locale = newlocale(LC_CTYPE_MASK, names[i], (locale_t)0);
}

int code_width(uint32_t code)
{
    if (code < 0x7F)
        return 1;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_utf8_locale);
    locale_t previous = uselocale(utf8_locale);
    const int width = wcwidth((wchar_t)code);
    uselocale(previous);
    return width;
}

int text_width(struct text text)
{
    int width = 0;
    while (text.length)
        width += abs(code_width(utf8_next(&text)));
    return width;
}
