libcore_a_SOURCES += \
	%D%/breakdown.c %D%/breakdown.h \
	%D%/calls.c %D%/calls.h \
	%D%/calls_walk.c \
	%D%/calltree.c %D%/calltree.h \
	%D%/cuts.c %D%/cuts.h \
	%D%/describe.c %D%/describe.h \
	%D%/frames.c %D%/frames.h \
	%D%/functions.c \
	%D%/line_contest.c %D%/line_contest.h \
	%D%/profile.c %D%/profile.h \
	%D%/sample_counts.c %D%/sample_counts.h \
	%D%/stack_search.c %D%/stack_search.h \
	%D%/stack_table.c %D%/stack_table.h
