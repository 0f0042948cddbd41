libimport_a_SOURCES += \
	%D%/calls.c \
	%D%/chunks.c \
	%D%/codes.c %D%/codes.h \
	%D%/container.c %D%/container.h \
	%D%/decoder.c %D%/decoder.h \
	%D%/describe.c \
	%D%/disk.c \
	%D%/dyld.c \
	%D%/images.c %D%/images.h \
	%D%/kdebug.c %D%/kdebug.h \
	%D%/kperf.c \
	%D%/layout.h \
	%D%/legacy.c \
	%D%/log_events.c \
	%D%/machine.c %D%/machine.h \
	%D%/messages.c \
	%D%/names.c \
	%D%/ndjson.c \
	%D%/record.h \
	%D%/recorder_events.h \
	%D%/scheduler.c \
	%D%/sent_names.c %D%/sent_names.h \
	%D%/signposts.c \
	%D%/sorter.c %D%/sorter.h \
	%D%/spans.c \
	%D%/string_table.c %D%/string_table.h \
	%D%/texts.c \
	%D%/threads.c \
	%D%/user_stacks.c
