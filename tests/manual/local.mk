tests_libsupport_a_SOURCES += \
	%D%/completion.c \
	%D%/man.c \
	%D%/manual.c %D%/manual.h \
	%D%/markdown.c

test_programs += %D%/pages_test
