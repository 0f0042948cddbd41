libcore_a_SOURCES += \
	%D%/blocks.c \
	%D%/categories.c \
	%D%/during.c %D%/during.h \
	%D%/leaks.c %D%/leaks.h \
	%D%/memory.h \
	%D%/profile.c %D%/profile.h \
	%D%/scan.c %D%/scan.h
