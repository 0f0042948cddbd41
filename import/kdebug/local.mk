libimport_a_SOURCES += \
	%D%/calls.c \
	%D%/chunks.c \
	%D%/codes.c %D%/codes.h \
	%D%/container.c %D%/container.h \
	%D%/decoder.c %D%/decoder.h \
	%D%/describe.c \
	%D%/disk.c \
	%D%/dyld.c \
	%D%/images.c \
	%D%/kdebug.c %D%/kdebug.h \
	%D%/kperf.c \
	%D%/layout.h \
	%D%/legacy.c \
	%D%/machine.c %D%/machine.h \
	%D%/names.c \
	%D%/ndjson.c \
	%D%/record.h \
	%D%/recorder_events.h \
	%D%/scheduler.c \
	%D%/signposts.c \
	%D%/sorter.c %D%/sorter.h \
	%D%/spans.c \
	%D%/string_table.c %D%/string_table.h \
	%D%/texts.c \
	%D%/threads.c
