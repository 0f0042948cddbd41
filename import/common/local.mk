libimport_a_SOURCES += \
	%D%/call_nodes.c %D%/call_nodes.h \
	%D%/clocks.c %D%/clocks.h \
	%D%/event_sorter.c %D%/event_sorter.h \
	%D%/importer.h \
	%D%/java_inlining.c %D%/java_inlining.h \
	%D%/numbers.c %D%/numbers.h \
	%D%/open_spans.c %D%/open_spans.h \
	%D%/origins.c %D%/origins.h \
	%D%/parts.c %D%/parts.h \
	%D%/repeats.c %D%/repeats.h \
	%D%/sampled_states.c %D%/sampled_states.h \
	%D%/scanner.h \
	%D%/slices.h \
	%D%/sorted.h \
	%D%/spill_array.c %D%/spill_array.h \
	%D%/stack_limit.h

include import/common/io/local.mk
include import/common/json/local.mk
