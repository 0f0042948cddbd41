libimport_a_SOURCES += \
	%D%/cxx.c \
	%D%/cxx_runtime.c %D%/cxx_runtime.h \
	%D%/demangle.c %D%/demangle.h \
	%D%/punycode.c %D%/punycode.h \
	%D%/rust_legacy.c \
	%D%/rust_v0.c \
	%D%/schemes.h

include import/symbols/demangle/swift/local.mk
