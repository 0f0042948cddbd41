libcore_a_SOURCES += \
	%D%/allocation.c %D%/allocation.h \
	%D%/model.c %D%/model.h \
	%D%/notation.c %D%/notation.h \
	%D%/viewport.c %D%/viewport.h
