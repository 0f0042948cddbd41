libcore_a_SOURCES += \
	%D%/call_changes.c %D%/call_changes.h \
	%D%/changes.c %D%/changes.h \
	%D%/figures.c %D%/figures.h \
	%D%/footing.c %D%/footing.h \
	%D%/hidden_period.c %D%/hidden_period.h \
	%D%/judge.c \
	%D%/measure_tree.c \
	%D%/measures.c %D%/measures.h \
	%D%/noise.c %D%/noise.h \
	%D%/scatter.c %D%/scatter.h \
	%D%/sides.c %D%/sides.h
