libimport_a_SOURCES += import/json/formats.h import/json/chrome.c import/json/log_show.c
libtui_a_SOURCES += tui/report/export.c
