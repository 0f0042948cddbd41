libcore_a_SOURCES += \
	%D%/allocations.c %D%/allocations.h \
	%D%/arrange.c \
	%D%/batch.c %D%/batch.h \
	%D%/btree.c %D%/btree.h \
	%D%/bulk.c %D%/bulk.h \
	%D%/custom.c %D%/custom.h \
	%D%/events.c \
	%D%/facts.c \
	%D%/index.c \
	%D%/internal.h \
	%D%/lanes.c \
	%D%/metrics.c \
	%D%/owners.c \
	%D%/read_back.c %D%/read_back.h \
	%D%/spacing.c %D%/spacing.h \
	%D%/stacks.c \
	%D%/strings.c \
	%D%/writer.c %D%/writer.h
