# Each folder is a library. They link in the order tui, import, core, so core cannot call the others.

AM_CPPFLAGS = -I$(srcdir) -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_DARWIN_C_SOURCE \
	$(filter-out -D_XOPEN_SOURCE=%,$(DEPENDENCY_CFLAGS)) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wno-missing-field-initializers $(WERROR)
ARFLAGS = cr

bin_PROGRAMS = lanescope
lanescope_SOURCES = tui/main.c
lanescope_LDADD = $(noinst_LIBRARIES) $(DEPENDENCY_LIBS)

noinst_LIBRARIES = libtui.a libimport.a libcore.a

libcore_a_SOURCES = \
	core/base/alloc.c core/base/alloc.h \
	core/base/arith.h \
	core/base/bytes.h \
	core/base/db.c core/base/db.h \
	core/base/error.c core/base/error.h \
	core/base/hash.c core/base/hash.h \
	core/base/progress.h \
	core/base/text.c core/base/text.h \
	core/base/thread.h \
	core/base/units.c core/base/units.h \
	core/base/utf8.c core/base/utf8.h \
	core/base/value.h \
	core/cache.c core/cache.h \
	core/format.c core/format.h \
	core/load.c core/load.h \
	core/model.c core/model.h \
	core/query/event.c core/query/event.h \
	core/query/extra_lane.c core/query/extra_lane.h \
	core/query/frames.c core/query/frames.h \
	core/query/highlights.c core/query/highlights.h \
	core/query/overview.c core/query/overview.h \
	core/query/result.h \
	core/query/search.c core/query/search.h \
	core/query/sql.c core/query/sql.h \
	core/query/walk.c core/query/walk.h \
	core/summary/mark.c core/summary/mark.h \
	core/summary/pyramid.c core/summary/pyramid.h \
	core/summary/spool.c core/summary/spool.h \
	core/summary/summarize.c core/summary/summarize.h \
	core/summary/tally.c core/summary/tally.h \
	core/summary/track.c core/summary/track.h \
	core/summary/varint.h \
	core/trace.c core/trace.h \
	core/viewport.c core/viewport.h \
	core/write/allocations.c core/write/allocations.h \
	core/write/arrange.c \
	core/write/batch.c core/write/batch.h \
	core/write/bulk.c core/write/bulk.h \
	core/write/events.c \
	core/write/facts.c \
	core/write/index.c \
	core/write/internal.h \
	core/write/lanes.c \
	core/write/owners.c \
	core/write/pairing.c core/write/pairing.h \
	core/write/stacks.c \
	core/write/strings.c \
	core/write/writer.c core/write/writer.h \
	data/embedded.h

libimport_a_SOURCES = \
	import/bundle/bundle.c import/bundle/bundle.h \
	import/bundle/cells.c import/bundle/cells.h \
	import/bundle/form.c import/bundle/form.h \
	import/bundle/keyed.c import/bundle/keyed.h \
	import/bundle/plist.c import/bundle/plist.h \
	import/bundle/signature.c import/bundle/signature.h \
	import/bundle/store.c import/bundle/store.h \
	import/bundle/store_reader.c \
	import/bundle/stores.c import/bundle/stores.h \
	import/bundle/symbol_archive.c import/bundle/symbol_archive.h \
	import/bundle/symbols.c import/bundle/symbols.h \
	import/bundle/types.c import/bundle/types.h \
	import/bundle/uniquing.c import/bundle/uniquing.h \
	import/demo/demo.c import/demo/demo.h \
	import/demo/stage.c import/demo/stage.h \
	import/import.c import/import.h \
	import/importer.h \
	import/io/folder.c import/io/folder.h \
	import/io/inflate.c \
	import/io/source.c import/io/source.h \
	import/loader.c \
	import/tables/cell.h \
	import/tables/counters.c \
	import/tables/intervals.c \
	import/tables/mapping.c import/tables/mapping.h \
	import/tables/names.c \
	import/tables/samples.c \
	import/tables/schemas.c import/tables/schemas.h \
	import/tables/signposts.c \
	import/tables/table.h

libtui_a_SOURCES = \
	tui/action.c \
	tui/app.c tui/app.h \
	tui/app_actions.c \
	tui/chrome.c \
	tui/cli/browse.c tui/cli/browse.h \
	tui/cli/cli.c tui/cli/cli.h \
	tui/cli/command.c tui/cli/command.h \
	tui/cli/import.c \
	tui/cli/info.c \
	tui/cli/inspect.h \
	tui/cli/options.c tui/cli/options.h \
	tui/cli/output.c tui/cli/output.h \
	tui/cli/sql.c \
	tui/overlay.c tui/overlay.h \
	tui/prompt.c tui/prompt.h \
	tui/screen/grid.c tui/screen/grid.h \
	tui/screen/input.c tui/screen/input.h \
	tui/screen/sheet.c tui/screen/sheet.h \
	tui/screen/style.c tui/screen/style.h \
	tui/screen/terminal.c tui/screen/terminal.h \
	tui/screen/width.c tui/screen/width.h \
	tui/session.c tui/session.h \
	tui/signals.c tui/signals.h \
	tui/timeline/draw.c \
	tui/timeline/events.c \
	tui/timeline/hover.c tui/timeline/hover.h \
	tui/timeline/hover_event.c \
	tui/timeline/hover_thread.c \
	tui/timeline/internal.h \
	tui/timeline/intro.c \
	tui/timeline/layout.c \
	tui/timeline/mouse.c \
	tui/timeline/navigate.c \
	tui/timeline/paint_graphs.c \
	tui/timeline/paint_spans.c \
	tui/timeline/paint_thread.c \
	tui/timeline/ruler.c \
	tui/timeline/timeline.h \
	tui/timeline/view.c \
	tui/typed_commands.c tui/typed_commands.h \
	tui/view.h \
	tui/views.c \
	tui/views/views.h

# What is built into the program

embedded_files = data/allocations.sql data/schema.sql data/summary.sql
nodist_libcore_a_SOURCES = generated/embedded.c generated/version.c
CLEANFILES = $(nodist_libcore_a_SOURCES) $(EXTRA_PROGRAMS)
EXTRA_DIST = $(embedded_files) data/embed.sh README.md docs run tests/tui/screens tests/core/formats

generated/embedded.c: $(embedded_files) data/embed.sh Makefile
	$(AM_V_GEN)$(MKDIR_P) generated && \
	(cd $(srcdir) && sh data/embed.sh $(embedded_files)) > $@.new && mv $@.new $@

generated/version.c: $(libcore_a_SOURCES) $(libimport_a_SOURCES) $(embedded_files)
	$(AM_V_GEN)$(MKDIR_P) generated && \
	printf '#include "data/embedded.h"\nconst char embedded_importer_version[] = "%s";\n' \
	    "$$(cat $^ | cksum)" > $@.new && mv $@.new $@

# Tests. Each is one source file of the same name.

tests_libsupport_a_SOURCES = \
	tests/support/bench.c tests/support/bench.h \
	tests/support/bundle_fixture.c tests/support/bundle_fixture.h \
	tests/support/keyed_fixture.c tests/support/keyed_fixture.h \
	tests/support/testing.c tests/support/testing.h

test_programs = \
	tests/core/formats_test \
	tests/core/load_test \
	tests/core/summary_test \
	tests/core/viewport_test \
	tests/import/bundle_damage_test \
	tests/import/bundle_test \
	tests/tui/cli_test \
	tests/tui/manual_test \
	tests/tui/terminal_test \
	tests/tui/timeline_test

LDADD = tests/libsupport.a $(lanescope_LDADD) $(CMOCKA_LIBS)
AM_TESTS_ENVIRONMENT = export LANESCOPE='$(abs_builddir)/lanescope' SOURCE_DIR='$(abs_srcdir)';

if HAVE_CMOCKA
check_LIBRARIES = tests/libsupport.a
check_PROGRAMS = $(test_programs)
TESTS = $(test_programs)
else
check-local:
	@echo 'make check needs cmocka: install it, and run configure again' >&2; exit 1
endif

# Benchmarks. Each prints its figures beside its targets, and fails if it misses one.
# SHARED is the folder with the corpus and bin/make-trace; BENCH picks some by name.

bench_programs = tests/bench/timeline_bench
EXTRA_PROGRAMS = $(bench_programs)
SHARED = $(abs_srcdir)/../shared
BENCH = $(notdir $(bench_programs:_bench=))

.PHONY: bench
bench: lanescope tests/libsupport.a $(BENCH:%=tests/bench/%_bench)
	@$(AM_TESTS_ENVIRONMENT) export SHARED='$(SHARED)'; status=0; \
	for name in $(BENCH); do tests/bench/$${name}_bench || status=1; done; exit $$status

include mk/analysis.mk
include mk/archives.mk
include mk/exports.mk
include mk/kdebug.mk
include mk/symbols.mk
include mk/trees.mk
include mk/lists.mk
include mk/memory.mk
