libcore_a_SOURCES += \
	%D%/calls.c %D%/calls.h \
	%D%/calltree.c %D%/calltree.h \
	%D%/describe.c %D%/describe.h \
	%D%/frames.c %D%/frames.h \
	%D%/functions.c \
	%D%/profile.c %D%/profile.h \
	%D%/sample_counts.c %D%/sample_counts.h \
	%D%/stack_search.c %D%/stack_search.h \
	%D%/stack_table.c %D%/stack_table.h
