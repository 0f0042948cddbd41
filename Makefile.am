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
	core/allocation.c core/allocation.h \
	core/base/alloc.c core/base/alloc.h \
	core/base/arith.h \
	core/base/bytes.h \
	core/base/db.c core/base/db.h \
	core/base/error.c core/base/error.h \
	core/base/file_tree.c core/base/file_tree.h \
	core/base/hash.c core/base/hash.h \
	core/base/lease.c core/base/lease.h \
	core/base/min_heap.h \
	core/base/progress.h \
	core/base/spelt.h \
	core/base/text.c core/base/text.h \
	core/base/thread.h \
	core/base/units.c core/base/units.h \
	core/base/utf8.c core/base/utf8.h \
	core/base/value.h \
	core/cache.c core/cache.h \
	core/capture.h \
	core/draft.c core/draft.h \
	core/form.c core/form.h \
	core/format.c core/format.h \
	core/load.c core/load.h \
	core/meter.c core/meter.h \
	core/model.c core/model.h \
	core/naming.c core/naming.h \
	core/output.c core/output.h \
	core/query/advice.c core/query/advice.h \
	core/query/call_changes.c core/query/call_changes.h \
	core/query/calls.c core/query/calls.h \
	core/query/calltree.c core/query/calltree.h \
	core/query/changes.c core/query/changes.h \
	core/query/describe.c core/query/describe.h \
	core/query/event.c core/query/event.h \
	core/query/extra_lane.c core/query/extra_lane.h \
	core/query/filter.c core/query/filter.h \
	core/query/frames.c core/query/frames.h \
	core/query/functions.c \
	core/query/highlights.c core/query/highlights.h \
	core/query/involving.c core/query/involving.h \
	core/query/listing.c core/query/listing.h \
	core/query/listing_order.c \
	core/query/memory.h \
	core/query/memory_blocks.c \
	core/query/memory_categories.c \
	core/query/memory_during.c core/query/memory_during.h \
	core/query/memory_profile.c core/query/memory_profile.h \
	core/query/memory_scan.c core/query/memory_scan.h \
	core/query/overview.c core/query/overview.h \
	core/query/pace.h \
	core/query/pattern.c core/query/pattern.h \
	core/query/profile.c core/query/profile.h \
	core/query/ranges.c core/query/ranges.h \
	core/query/recount.c core/query/recount.h \
	core/query/result.h \
	core/query/search.c core/query/search.h \
	core/query/selection.c core/query/selection.h \
	core/query/signposts.c core/query/signposts.h \
	core/query/sql.c core/query/sql.h \
	core/query/stack_table.c core/query/stack_table.h \
	core/query/threads.c core/query/threads.h \
	core/query/transcript.c core/query/transcript.h \
	core/query/waits.c core/query/waits.h \
	core/query/walk.c core/query/walk.h \
	core/schema.c core/schema.h \
	core/stream.c core/stream.h \
	core/summary/edge.c core/summary/edge.h \
	core/summary/growing.c core/summary/growing.h \
	core/summary/mark.c core/summary/mark.h \
	core/summary/pyramid.c core/summary/pyramid.h \
	core/summary/spool.c core/summary/spool.h \
	core/summary/summarize.c core/summary/summarize.h \
	core/summary/sweep.c core/summary/sweep.h \
	core/summary/tally.c core/summary/tally.h \
	core/summary/track.c core/summary/track.h \
	core/summary/varint.h \
	core/trace.c core/trace.h \
	core/viewport.c core/viewport.h \
	core/write/adopt.c core/write/adopt.h \
	core/write/allocations.c core/write/allocations.h \
	core/write/arrange.c \
	core/write/batch.c core/write/batch.h \
	core/write/bulk.c core/write/bulk.h \
	core/write/custom.c core/write/custom.h \
	core/write/dyld.c core/write/dyld.h \
	core/write/events.c \
	core/write/facts.c \
	core/write/index.c \
	core/write/internal.h \
	core/write/lanes.c \
	core/write/owners.c \
	core/write/pairing.c core/write/pairing.h \
	core/write/preview.c core/write/preview.h \
	core/write/publication.c core/write/publication.h \
	core/write/recall.c core/write/recall.h \
	core/write/spacing.c core/write/spacing.h \
	core/write/stacks.c \
	core/write/strings.c \
	core/write/writer.c core/write/writer.h \
	core/write_behind.c core/write_behind.h \
	data/embedded.h

libimport_a_SOURCES = \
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
	import/bundle/bundle.c import/bundle/bundle.h \
	import/bundle/cells.c import/bundle/cells.h \
	import/bundle/form.c import/bundle/form.h \
	import/bundle/keyed.c import/bundle/keyed.h \
	import/bundle/plist.c import/bundle/plist.h \
	import/bundle/problems.c import/bundle/problems.h \
	import/bundle/runs.c import/bundle/runs.h \
	import/bundle/signature.c import/bundle/signature.h \
	import/bundle/store.c import/bundle/store.h \
	import/bundle/store_reader.c \
	import/bundle/stores.c import/bundle/stores.h \
	import/bundle/symbol_archive.c import/bundle/symbol_archive.h \
	import/bundle/symbols.c import/bundle/symbols.h \
	import/bundle/uniquing.c import/bundle/uniquing.h \
	import/capture/census.c import/capture/census.h \
	import/capture/darwin.c \
	import/capture/destination.c import/capture/destination.h \
	import/capture/invoker.c import/capture/invoker.h \
	import/capture/kernel.h \
	import/capture/outlet.c import/capture/outlet.h \
	import/capture/pump.c import/capture/pump.h \
	import/capture/recorder.c import/capture/recorder.h \
	import/capture/replay.c import/capture/replay.h \
	import/capture/sieve.c import/capture/sieve.h \
	import/capture/target.c import/capture/target.h \
	import/capture/tracing.c import/capture/tracing.h \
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
	import/demo/blocks.c import/demo/blocks.h \
	import/demo/demo.c import/demo/demo.h \
	import/demo/script.c import/demo/script.h \
	import/demo/stage.c import/demo/stage.h \
	import/import.c import/import.h \
	import/importer.h \
	import/input.c import/input.h \
	import/io/decode.c \
	import/io/folder.c import/io/folder.h \
	import/io/inflate.c import/io/inflate.h \
	import/io/lines.c import/io/lines.h \
	import/io/listing.c import/io/listing.h \
	import/io/sorted.h \
	import/io/source.c import/io/source.h \
	import/io/tar.c \
	import/io/temporary.c import/io/temporary.h \
	import/io/unpack.c import/io/unpack.h \
	import/io/zip.c \
	import/json/backlog.c import/json/backlog.h \
	import/json/calls.c import/json/calls.h \
	import/json/chrome.c import/json/chrome.h \
	import/json/chrome_events.c \
	import/json/chrome_own.c \
	import/json/chrome_stacks.c \
	import/json/entry.h \
	import/json/extent.c import/json/extent.h \
	import/json/formats.h \
	import/json/log_show.c \
	import/json/mend.c import/json/mend.h \
	import/json/pick.c import/json/pick.h \
	import/json/reader.c import/json/reader.h \
	import/json/relay.c import/json/relay.h \
	import/json/unfinished.c import/json/unfinished.h \
	import/json/values.c import/json/values.h \
	import/kdebug/calls.c \
	import/kdebug/chunks.c \
	import/kdebug/codes.c import/kdebug/codes.h \
	import/kdebug/container.c import/kdebug/container.h \
	import/kdebug/decoder.c import/kdebug/decoder.h \
	import/kdebug/describe.c \
	import/kdebug/disk.c \
	import/kdebug/dyld.c \
	import/kdebug/images.c \
	import/kdebug/kdebug.c import/kdebug/kdebug.h \
	import/kdebug/kperf.c \
	import/kdebug/layout.h \
	import/kdebug/legacy.c \
	import/kdebug/machine.c import/kdebug/machine.h \
	import/kdebug/names.c \
	import/kdebug/ndjson.c \
	import/kdebug/openings.c import/kdebug/openings.h \
	import/kdebug/record.h \
	import/kdebug/recorder_events.h \
	import/kdebug/scheduler.c \
	import/kdebug/signposts.c \
	import/kdebug/sorter.c import/kdebug/sorter.h \
	import/kdebug/spans.c \
	import/kdebug/string_table.c import/kdebug/string_table.h \
	import/kdebug/texts.c \
	import/kdebug/threads.c \
	import/loader.c \
	import/macho/macho.c import/macho/macho.h \
	import/macho/shelf.c import/macho/shelf.h \
	import/macho/symbol_table.c import/macho/symbol_table.h \
	import/macho/symbolicate.c import/macho/symbolicate.h \
	import/package/document.c import/package/document.h \
	import/package/evaluate.c \
	import/package/expression.c import/package/expression.h \
	import/package/instrument.c \
	import/package/kdebug_rows.c import/package/kdebug_rows.h \
	import/package/operand.c import/package/operand.h \
	import/package/package.c import/package/package.h \
	import/package/pattern.c import/package/pattern.h \
	import/package/plots.c \
	import/package/rows.c \
	import/package/schema.c import/package/schema.h \
	import/package/signpost_rows.c \
	import/package/stored.c import/package/stored.h \
	import/package/token.c import/package/token.h \
	import/refusal.c import/refusal.h \
	import/tables/cell.h \
	import/tables/counters.c \
	import/tables/intervals.c \
	import/tables/mapping.c import/tables/mapping.h \
	import/tables/names.c \
	import/tables/samples.c \
	import/tables/schemas.c import/tables/schemas.h \
	import/tables/signposts.c \
	import/tables/table.h \
	import/tables/types.c import/tables/types.h \
	import/text/clockless.c import/text/clockless.h \
	import/text/columns.c import/text/columns.h \
	import/text/deep_copy.c \
	import/text/dtrace.c \
	import/text/folded.c \
	import/text/formats.h \
	import/text/indented.c import/text/indented.h \
	import/text/numerals.c import/text/numerals.h \
	import/text/perf.c \
	import/text/perf_arguments.c import/text/perf_arguments.h \
	import/text/perf_chain.c import/text/perf_chain.h \
	import/text/perf_events.c import/text/perf_events.h \
	import/text/perf_syntax.c import/text/perf_syntax.h \
	import/text/perf_tasks.c import/text/perf_tasks.h \
	import/text/quantity.c import/text/quantity.h \
	import/text/sample.c \
	import/text/sample_frames.c import/text/sample_frames.h \
	import/text/slices.h \
	import/xctrace/details.c import/xctrace/details.h \
	import/xctrace/elements.c import/xctrace/elements.h \
	import/xctrace/export.c \
	import/xctrace/exports.h \
	import/xctrace/intake.c import/xctrace/intake.h \
	import/xctrace/items.c import/xctrace/items.h \
	import/xctrace/pages.c import/xctrace/pages.h \
	import/xctrace/repeats.c import/xctrace/repeats.h \
	import/xctrace/stacks.c \
	import/xctrace/tags.c import/xctrace/tags.h \
	import/xctrace/toc.c import/xctrace/toc.h \
	import/xctrace/values.c \
	import/xctrace/xctrace.c import/xctrace/xctrace.h \
	import/xctrace/xml.c import/xctrace/xml.h

libtui_a_SOURCES = \
	tui/action.c \
	tui/app.c tui/app.h \
	tui/app_actions.c \
	tui/chrome.c \
	tui/cli/browse.c tui/cli/browse.h \
	tui/cli/capture.c tui/cli/capture.h \
	tui/cli/catalog.c tui/cli/catalog.h \
	tui/cli/cli.c tui/cli/cli.h \
	tui/cli/command.c tui/cli/command.h \
	tui/cli/import.c \
	tui/cli/info.c \
	tui/cli/inspect.h \
	tui/cli/options.c tui/cli/options.h \
	tui/cli/printer.c tui/cli/printer.h \
	tui/cli/recording.c tui/cli/recording.h \
	tui/cli/sql.c \
	tui/explorer/actions.c \
	tui/explorer/chains.c \
	tui/explorer/explorer.c tui/explorer/explorer.h \
	tui/explorer/frame.c \
	tui/explorer/outline.c tui/explorer/outline.h \
	tui/explorer/weights.c tui/explorer/weights.h \
	tui/live.c tui/live.h \
	tui/memory/columns.c \
	tui/memory/draw.c \
	tui/memory/pages.c tui/memory/pages.h \
	tui/memory/view.h \
	tui/overlay.c tui/overlay.h \
	tui/panes/contrast.c tui/panes/contrast.h \
	tui/panes/events.c tui/panes/events.h \
	tui/panes/pane.c tui/panes/pane.h \
	tui/panes/states.c tui/panes/states.h \
	tui/panes/strip.c tui/panes/strip.h \
	tui/panes/sums.c tui/panes/sums.h \
	tui/panes/table.c tui/panes/table.h \
	tui/panes/waits.c tui/panes/waits.h \
	tui/panes/wording.c tui/panes/wording.h \
	tui/prompt.c tui/prompt.h \
	tui/report/commands.h \
	tui/report/comparison.c tui/report/comparison.h \
	tui/report/diff.c \
	tui/report/export.c tui/report/export.h \
	tui/report/export_chrome.c \
	tui/report/export_folded.c \
	tui/report/export_json.c tui/report/export_json.h \
	tui/report/export_samples.c \
	tui/report/memory.c \
	tui/report/printout.c tui/report/printout.h \
	tui/report/report.c tui/report/report.h \
	tui/report/settings.c tui/report/settings.h \
	tui/report/signposts.c \
	tui/report/threads.c \
	tui/report/tree.c \
	tui/screen/abridge.c tui/screen/abridge.h \
	tui/screen/chip.c tui/screen/chip.h \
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
	tui/timeline/follow.c \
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
	tui/views/events.c \
	tui/views/flame.c \
	tui/views/list.c tui/views/list.h \
	tui/views/memory.c \
	tui/views/sql.c \
	tui/views/threads.c \
	tui/views/tree.c \
	tui/views/views.h

# What is built into the program

embedded_files = data/allocations.sql data/dyld.sql data/fields.sql data/kdebug.codes \
	data/schema.sql data/summary.sql
nodist_libcore_a_SOURCES = generated/embedded.c generated/version.c
CLEANFILES = $(nodist_libcore_a_SOURCES) $(EXTRA_PROGRAMS)
EXTRA_DIST = $(embedded_files) data/embed.sh CHANGELOG.md README.md docs run \
	tests/core/formats tests/fuzz/findings tests/import/link_macho.sh tests/tui/screens

generated/embedded.c: $(embedded_files) data/embed.sh Makefile
	$(AM_V_GEN)$(MKDIR_P) generated && \
	(cd $(srcdir) && sh data/embed.sh $(embedded_files)) > $@.new && mv $@.new $@

generated/version.c: $(libcore_a_SOURCES) $(libimport_a_SOURCES) $(embedded_files)
	$(AM_V_GEN)$(MKDIR_P) generated && \
	printf '#include "data/embedded.h"\nconst char embedded_importer_version[] = "%s";\n' \
	    "$$(cat $^ | cksum)" > $@.new && mv $@.new $@

# Tests. Each is one source file of the same name.

tests_libsupport_a_SOURCES = \
	tests/support/archiving.c tests/support/archiving.h \
	tests/support/bench.c tests/support/bench.h \
	tests/support/bundle_fixture.c tests/support/bundle_fixture.h \
	tests/support/capture.c tests/support/capture.h \
	tests/support/demangling.c tests/support/demangling.h \
	tests/support/emulator.c tests/support/emulator.h \
	tests/support/exports.h \
	tests/support/heap.c tests/support/heap.h \
	tests/support/json_text.c tests/support/json_text.h \
	tests/support/keyed_fixture.c tests/support/keyed_fixture.h \
	tests/support/macho_writer.c tests/support/macho_writer.h \
	tests/support/perf_recording.c tests/support/perf_recording.h \
	tests/support/pty.c tests/support/pty.h \
	tests/support/simulated_kernel.c tests/support/simulated_kernel.h \
	tests/support/simulated_mac.c tests/support/simulated_mac.h \
	tests/support/sketch.c tests/support/sketch.h \
	tests/support/squeezed.c tests/support/squeezed.h \
	tests/support/strict_vfs.c tests/support/strict_vfs.h \
	tests/support/testing.c tests/support/testing.h \
	tests/support/text_trees.h \
	tests/support/traffic.c tests/support/traffic.h \
	tests/manual/completion.c \
	tests/manual/man.c \
	tests/manual/manual.c tests/manual/manual.h \
	tests/manual/markdown.c \
	tests/fuzz/excesses.c tests/fuzz/excesses.h \
	tests/fuzz/pack.c tests/fuzz/pack.h \
	tests/fuzz/parsers.c \
	tests/fuzz/program.c \
	tests/fuzz/saved.c \
	tests/fuzz/specimens.c tests/fuzz/specimens.h \
	tests/fuzz/targets.c tests/fuzz/targets.h

test_programs = \
	tests/core/calltree_test \
	tests/core/formats_test \
	tests/core/growing_test \
	tests/core/listing_test \
	tests/core/load_test \
	tests/core/memory_test \
	tests/core/meter_test \
	tests/core/preview_test \
	tests/core/summary_test \
	tests/core/untrusted_test \
	tests/core/viewport_test \
	tests/fuzz/cuts_test \
	tests/fuzz/faults_test \
	tests/fuzz/findings_test \
	tests/fuzz/limits_test \
	tests/import/allocations_test \
	tests/import/archive_test \
	tests/import/bundle_damage_test \
	tests/import/bundle_test \
	tests/import/chrome_test \
	tests/import/deep_copy_test \
	tests/import/demangle_test \
	tests/import/dtrace_test \
	tests/import/export_files_test \
	tests/import/export_rows_test \
	tests/import/folded_test \
	tests/import/json_order_test \
	tests/import/kdebug_container_test \
	tests/import/kdebug_events_test \
	tests/import/lines_test \
	tests/import/linked_symbols_test \
	tests/import/log_show_test \
	tests/import/package_test \
	tests/import/perf_pipe_test \
	tests/import/perf_test \
	tests/import/record_exits_test \
	tests/import/record_launch_test \
	tests/import/record_stream_test \
	tests/import/refusal_test \
	tests/import/replay_test \
	tests/import/sample_test \
	tests/import/swift_test \
	tests/import/symbolicate_test \
	tests/import/travel_test \
	tests/import/typedstream_test \
	tests/import/xml_test \
	tests/tui/cli_test \
	tests/tui/clockless_report_test \
	tests/tui/export_test \
	tests/tui/lane_labels_test \
	tests/tui/lists_test \
	tests/tui/live_command_test \
	tests/tui/live_test \
	tests/tui/manual_test \
	tests/tui/memory_view_test \
	tests/tui/output_test \
	tests/tui/report_sql_test \
	tests/tui/report_test \
	tests/tui/terminal_test \
	tests/tui/timeline_test \
	tests/tui/tree_view_test

LDADD = tests/libsupport.a $(lanescope_LDADD) $(CMOCKA_LIBS)
tests_fuzz_cuts_test_LDADD = $(LDADD) -ldl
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

bench_programs = \
	tests/bench/timeline_bench \
	tests/bench/tree_bench \
	tests/bench/lists_bench \
	tests/bench/allocations_bench \
	tests/bench/exports_bench \
	tests/bench/kdebug_bench \
	tests/bench/live_bench \
	tests/bench/chrome_bench \
	tests/bench/perf_bench \
	tests/bench/limits_bench \
	tests/bench/terminal_bench
EXTRA_PROGRAMS = $(bench_programs)
SHARED = $(abs_srcdir)/../shared
BENCH = $(notdir $(bench_programs:_bench=))

.PHONY: bench
bench: lanescope tests/libsupport.a $(BENCH:%=tests/bench/%_bench)
	@$(AM_TESTS_ENVIRONMENT) export SHARED='$(SHARED)'; status=0; \
	for name in $(BENCH); do tests/bench/$${name}_bench || status=1; done; exit $$status

# The manual. What comes from the program's tables is committed, so installing runs no new program.

dist_man_MANS = data/lanescope.1
bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = data/completion/lanescope
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = data/completion/_lanescope
doc_DATA = $(wildcard $(srcdir)/docs/*.md)

.PHONY: manual picture
manual: tests/libsupport.a tests/tui/manual_test
	@$(AM_TESTS_ENVIRONMENT) UPDATE_EXPECTED=1 tests/tui/manual_test

picture: lanescope
	./lanescope demo -o demo.db
	./lanescope render --color --size 110x32 --keys ')<Enter>:goto 3.7<Enter>jjj' demo.db > demo.txt
	python3 $(srcdir)/docs/picture.py < demo.txt > $(srcdir)/docs/demo.svg
	rm demo.db demo.txt

# For .ci/install-check, which tries what distcheck installed once the sources are gone.
installcheck-local:
	'$(DESTDIR)$(bindir)/lanescope' --version
	test -z '$(KEEP_INSTALLED)' || cp -R '$(prefix)' '$(KEEP_INSTALLED)'

# Fuzzing, for .ci/fuzz. It needs clang and lld.

wrap_flags_of = sed -n 's/^WRAP([^,]*, \([a-z0-9_]*\),.*/-Wl,--wrap=\1/p'

EXTRA_PROGRAMS += tests/fuzz/fuzzer
tests_fuzz_fuzzer_SOURCES = tests/fuzz/fuzzer.c tests/fuzz/wrap.h
tests_fuzz_fuzzer_LDFLAGS = -fsanitize=fuzzer $$($(wrap_flags_of) $(srcdir)/tests/fuzz/fuzzer.c)
EXTRA_tests_fuzz_fuzzer_SOURCES = tests/fuzz/harvest.c

LDADD += $(HARVEST_FLAGS)

.PHONY: check-and-harvest
check-and-harvest: tests/fuzz/harvest.$(OBJEXT)
	$(MAKE) check HARVEST_FLAGS="$< $$($(wrap_flags_of) $(srcdir)/tests/fuzz/harvest.c | xargs)"
