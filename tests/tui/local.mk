test_programs += \
	%D%/app/baseline_test \
	%D%/app/bookmarks_test \
	%D%/app/document_test \
	%D%/cli/budget_test \
	%D%/cli/row_test \
	%D%/commands/cli_test \
	%D%/commands/live_command_test \
	%D%/commands/output_test \
	%D%/export/export_test \
	%D%/reports/clockless_test \
	%D%/reports/diff_test \
	%D%/reports/function_test \
	%D%/reports/inlined_test \
	%D%/reports/many_test \
	%D%/reports/metrics_test \
	%D%/reports/report_test \
	%D%/reports/source_files_test \
	%D%/reports/sql_test \
	%D%/reports/why_test \
	%D%/views/calltree/tree_view_test \
	%D%/views/lists_test \
	%D%/views/memory/memory_view_test \
	%D%/views/source/source_view_test \
	%D%/views/timeline/lane_labels_test \
	%D%/views/timeline/summary_test \
	%D%/views/timeline/timeline_test
