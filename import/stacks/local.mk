libimport_a_SOURCES += \
	%D%/clockless.c %D%/clockless.h \
	%D%/columns.c %D%/columns.h \
	%D%/deep_copy.c \
	%D%/dtrace.c \
	%D%/folded.c \
	%D%/importers.h \
	%D%/indented.c %D%/indented.h \
	%D%/numerals.c %D%/numerals.h \
	%D%/quantity.c %D%/quantity.h \
	%D%/sample.c \
	%D%/sample_frames.c %D%/sample_frames.h
