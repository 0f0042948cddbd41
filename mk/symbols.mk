# Sources, tests and benchmarks of one part; Makefile.am includes this.
