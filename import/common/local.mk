libimport_a_SOURCES += \
	%D%/call_nodes.c %D%/call_nodes.h \
	%D%/entry.h \
	%D%/event_sorter.c %D%/event_sorter.h \
	%D%/external_sort.c %D%/external_sort.h \
	%D%/importer.h \
	%D%/pairing.c %D%/pairing.h \
	%D%/scanner.h \
	%D%/slices.h \
	%D%/sorted.h \
	%D%/unfinished.c %D%/unfinished.h

include import/common/io/local.mk
include import/common/json/local.mk
