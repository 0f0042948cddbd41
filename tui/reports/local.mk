libtui_a_SOURCES += \
	%D%/commands.h \
	%D%/comparison.c %D%/comparison.h \
	%D%/diff.c \
	%D%/diff_sides.c %D%/diff_sides.h \
	%D%/events.c \
	%D%/function.c \
	%D%/memory.c \
	%D%/report.c %D%/report.h \
	%D%/settings.c %D%/settings.h \
	%D%/side_by_side.c %D%/side_by_side.h \
	%D%/signposts.c \
	%D%/summary.c \
	%D%/threads.c \
	%D%/tree.c \
	%D%/why.c
