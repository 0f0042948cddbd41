test_programs += \
	%D%/base/external_sort_test \
	%D%/base/scan_test \
	%D%/index/index_test \
	%D%/index/packer_test \
	%D%/live/meter_test \
	%D%/live/preview_test \
	%D%/load/load_test \
	%D%/model/viewport_test \
	%D%/query/calls/calltree_test \
	%D%/query/compare/judge_test \
	%D%/query/events/groups_test \
	%D%/query/events/listing_test \
	%D%/query/memory/memory_test \
	%D%/query/ranges_test \
	%D%/query/why/path_test \
	%D%/store/formats_test \
	%D%/store/lane_table_test \
	%D%/store/untrusted_test \
	%D%/write/btree_test \
	%D%/write/writer_test
