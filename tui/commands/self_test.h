/* `record --self-test`: records a workload whose behaviour is known, and says what came out right.
 */
#ifndef TUI_COMMANDS_SELF_TEST_H
#define TUI_COMMANDS_SELF_TEST_H

#include "tui/cli/command.h"

enum exit_status self_test(struct invocation *invocation);

#endif
