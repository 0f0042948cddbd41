# Sources, tests and benchmarks of one part; Makefile.am includes this.
libimport_a_SOURCES += \
	import/demangle/cxx.c \
	import/demangle/cxx_runtime.c import/demangle/cxx_runtime.h \
	import/demangle/demangle.c import/demangle/demangle.h \
	import/demangle/punycode.c import/demangle/punycode.h \
	import/demangle/rust_legacy.c \
	import/demangle/rust_v0.c \
	import/demangle/scanner.h \
	import/demangle/schemes.h \
	import/demangle/swift/entities.c \
	import/demangle/swift/generics.c \
	import/demangle/swift/names.c \
	import/demangle/swift/operands.c \
	import/demangle/swift/parser.h \
	import/demangle/swift/print.c \
	import/demangle/swift/rules.c \
	import/demangle/swift/stack.c \
	import/demangle/swift/swift.c \
	import/demangle/swift/tree.h \
	import/demangle/swift/types.c \
	import/macho/macho.c import/macho/macho.h \
	import/macho/symbol_table.c import/macho/symbol_table.h \
	import/macho/symbolicate.c import/macho/symbolicate.h

libcore_a_SOURCES += core/naming.c core/naming.h

tests_libsupport_a_SOURCES += \
	tests/support/demangling.c tests/support/demangling.h \
	tests/support/macho_writer.c tests/support/macho_writer.h

test_programs += \
	tests/import/demangle_test \
	tests/import/linked_symbols_test \
	tests/import/swift_test \
	tests/import/symbolicate_test

EXTRA_DIST += tests/import/link_macho.sh
