libcore_a_SOURCES += core/query/involving.c core/query/involving.h
libtui_a_SOURCES += \
	tui/explorer/actions.c \
	tui/explorer/chains.c \
	tui/explorer/explorer.c tui/explorer/explorer.h \
	tui/explorer/frame.c \
	tui/explorer/outline.c tui/explorer/outline.h \
	tui/explorer/weights.c tui/explorer/weights.h \
	tui/screen/abridge.c tui/screen/abridge.h \
	tui/screen/chip.c tui/screen/chip.h \
	tui/views/flame.c \
	tui/views/tree.c
tests_libsupport_a_SOURCES += tests/support/squeezed.c tests/support/squeezed.h
test_programs += tests/tui/tree_view_test
EXTRA_DIST += docs/call-trees.md
