/* Pieces of XML as `xctrace export` writes it, to be joined as string literals. */
#ifndef TESTS_SUPPORT_EXPORTS_H
#define TESTS_SUPPORT_EXPORTS_H

#include "tests/support/testing.h"

#define EXPORT(nodes) \
    "<?xml version=\"1.0\"?>\n<trace-query-result>\n" nodes "</trace-query-result>\n"
#define NODE_OF_RUN(run, content) \
    "<node xpath='//trace-toc[1]/run[" #run "]/data[1]/table[1]'>" content "</node>"
#define NODE(content) NODE_OF_RUN(1, content)
#define DETAIL(rows) \
    "<node xpath='//trace-toc[1]/run[1]/tracks[1]/track[1]/details[1]/detail[1]'>" rows "</node>"
#define SCHEMA(name, columns) "<schema name=\"" name "\">" columns "</schema>"
#define COLUMN(mnemonic, type)                                                       \
    "<col><mnemonic>" mnemonic "</mnemonic><name>Name</name><engineering-type>" type \
    "</engineering-type></col>"
#define ROW(cells) "<row>" cells "</row>\n"

/* The `fmt` is useless on purpose. */
#define DEFINE(tag, id, text) "<" tag " id=\"" #id "\" fmt=\"?\">" text "</" tag ">"
#define VALUE(tag, text) "<" tag " fmt=\"?\">" text "</" tag ">"
#define REF(tag, id) "<" tag " ref=\"" #id "\"/>"
#define NONE "<sentinel/>"

/* Thread 4097 of process 501. It defines the ids 1 for the thread and 3 for the process. */
#define THREAD_CALLED(fmt)                                                     \
    "<thread id=\"1\" fmt=\"" fmt "\"><tid id=\"2\" fmt=\"0x1001\">4097</tid>" \
    "<process id=\"3\" fmt=\"demo (501)\"><pid id=\"4\" fmt=\"501\">501</pid>" \
    "<device-session id=\"5\" fmt=\"TODO\">TODO</device-session></process></thread>"
#define MAIN_THREAD THREAD_CALLED("Main Thread  0x1001 (demo, pid: 501)")
#define SAME_THREAD REF("thread", 1)

#define PROFILE_SCHEMA(name, weight_type)                                 \
    SCHEMA(name, COLUMN("time", "sample-time") COLUMN("thread", "thread") \
                     COLUMN("weight", weight_type) COLUMN("stack", "backtrace"))
#define TIME_PROFILE PROFILE_SCHEMA("time-profile", "weight")
#define SAMPLE(time, thread, stack) \
    ROW(VALUE("sample-time", #time) thread VALUE("weight", "1000") stack)
#define STACK_OF(name) "<backtrace><frame name=\"" name "\" addr=\"0x1000\"/></backtrace>"

#define WRITE(path, literal) write_file(path, TEXT(literal))

#endif
