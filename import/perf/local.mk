libimport_a_SOURCES += \
	%D%/arguments.c %D%/arguments.h \
	%D%/chain.c %D%/chain.h \
	%D%/events.c %D%/events.h \
	%D%/images.c %D%/images.h \
	%D%/order.c %D%/order.h \
	%D%/perf.c %D%/perf.h \
	%D%/syntax.c %D%/syntax.h \
	%D%/tasks.c %D%/tasks.h
