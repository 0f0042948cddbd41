libimport_a_SOURCES += \
	%D%/samply.c %D%/samply.h \
	%D%/stacks.c %D%/stacks.h
