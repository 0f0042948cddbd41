libimport_a_SOURCES += \
	import/json/backlog.c import/json/backlog.h \
	import/json/calls.c import/json/calls.h \
	import/json/chrome.c import/json/chrome.h \
	import/json/chrome_events.c \
	import/json/chrome_own.c \
	import/json/chrome_stacks.c \
	import/json/entry.h \
	import/json/extent.c import/json/extent.h \
	import/json/formats.h \
	import/json/log_show.c \
	import/json/pick.c import/json/pick.h \
	import/json/reader.c import/json/reader.h \
	import/json/relay.c import/json/relay.h \
	import/json/unfinished.c import/json/unfinished.h \
	import/json/values.c import/json/values.h
libcore_a_SOURCES += core/query/transcript.c core/query/transcript.h
libtui_a_SOURCES += \
	tui/report/export.c tui/report/export.h \
	tui/report/export_chrome.c \
	tui/report/export_folded.c \
	tui/report/export_json.c tui/report/export_json.h \
	tui/report/export_samples.c
tests_libsupport_a_SOURCES += tests/support/json_text.c tests/support/json_text.h
test_programs += tests/import/chrome_test tests/import/log_show_test tests/import/json_order_test \
	tests/tui/export_test
bench_programs += tests/bench/chrome_bench
