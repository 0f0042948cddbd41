# Sources, tests and benchmarks of one part; Makefile.am includes this.
libcore_a_SOURCES += \
	core/write/adopt.c core/write/adopt.h \
	core/write/dyld.c core/write/dyld.h
libimport_a_SOURCES += \
	import/kdebug/calls.c \
	import/kdebug/chunks.c \
	import/kdebug/codes.c import/kdebug/codes.h \
	import/kdebug/container.c import/kdebug/container.h \
	import/kdebug/decoder.c import/kdebug/decoder.h \
	import/kdebug/describe.c \
	import/kdebug/disk.c \
	import/kdebug/dyld.c \
	import/kdebug/images.c \
	import/kdebug/kdebug.c import/kdebug/kdebug.h \
	import/kdebug/kperf.c \
	import/kdebug/layout.h \
	import/kdebug/legacy.c \
	import/kdebug/machine.c import/kdebug/machine.h \
	import/kdebug/names.c \
	import/kdebug/ndjson.c \
	import/kdebug/openings.c import/kdebug/openings.h \
	import/kdebug/record.h \
	import/kdebug/scheduler.c \
	import/kdebug/signposts.c \
	import/kdebug/sorter.c import/kdebug/sorter.h \
	import/kdebug/spans.c \
	import/kdebug/string_table.c import/kdebug/string_table.h \
	import/kdebug/texts.c \
	import/kdebug/threads.c \
	import/package/package.c import/package/package.h
embedded_files += data/dyld.sql data/kdebug.codes
