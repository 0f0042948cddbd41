libcore_a_SOURCES += \
	%D%/alloc.c %D%/alloc.h \
	%D%/arith.h \
	%D%/bytes.h \
	%D%/db.c %D%/db.h \
	%D%/error.c %D%/error.h \
	%D%/external_sort.c %D%/external_sort.h \
	%D%/file_tree.c %D%/file_tree.h \
	%D%/hash.c %D%/hash.h \
	%D%/lease.c %D%/lease.h \
	%D%/min_heap.h \
	%D%/output.c %D%/output.h \
	%D%/private_folder.c %D%/private_folder.h \
	%D%/progress.h \
	%D%/scan.h \
	%D%/shell.c %D%/shell.h \
	%D%/spelt.h \
	%D%/spill_file.c %D%/spill_file.h \
	%D%/temp_file.c %D%/temp_file.h \
	%D%/text.c %D%/text.h \
	%D%/thread.h \
	%D%/units.c %D%/units.h \
	%D%/utf8.c %D%/utf8.h \
	%D%/value.h \
	%D%/worker.c %D%/worker.h \
	%D%/write_behind.c %D%/write_behind.h
