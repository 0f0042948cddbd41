# Sources, tests and benchmarks of one part; Makefile.am includes this.
libcore_a_SOURCES += \
	core/allocation.c core/allocation.h \
	core/query/memory.h \
	core/query/memory_blocks.c \
	core/query/memory_categories.c \
	core/query/memory_scan.c core/query/memory_scan.h

libimport_a_SOURCES += \
	import/archive/allocations.c \
	import/archive/archive.c import/archive/archive.h \
	import/archive/audit.c import/archive/audit.h \
	import/archive/backtraces.c import/archive/backtraces.h \
	import/archive/block_queue.c import/archive/block_queue.h \
	import/archive/curve.c import/archive/curve.h \
	import/archive/foundation.c import/archive/foundation.h \
	import/archive/ledger.c import/archive/ledger.h \
	import/archive/monitors.c \
	import/archive/power.c \
	import/archive/records.c import/archive/records.h \
	import/archive/replay.c import/archive/replay.h \
	import/archive/run.c import/archive/run.h \
	import/archive/sampler.c \
	import/archive/typedstream.c import/archive/typedstream.h \
	import/io/sorted.h

tests_libsupport_a_SOURCES += \
	tests/support/archiving.c tests/support/archiving.h \
	tests/support/heap.c tests/support/heap.h

test_programs += \
	tests/core/memory_test \
	tests/import/allocations_test \
	tests/import/archive_test \
	tests/import/typedstream_test

bench_programs += tests/bench/allocations_bench
