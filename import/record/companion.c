#include "import/record/companion.h"

#include "core/base/arith.h"
#include "core/base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define OWN_SOCKET 3
#define DESCRIPTOR_LIMIT 1024  /* far more than the recorder has open */
#define SOCKET_BYTES (1 << 20) /* macOS would give 8 KiB, and the log is read only now and then */
#define READ_BYTES 65536
#define MAX_RECEIVED_BYTES (4 << 20)
#define DEATH_MS 1000

/* On the socket, the message's bytes follow. */
struct message_head {
    uint32_t event, length;
    uint64_t numbers[3];
};

static bool cut_ties(int socket)
{
    alloc_on_failure(NULL);
    if (setsid() < 0 || dup2(socket, OWN_SOCKET) < 0 || fcntl(OWN_SOCKET, F_SETFD, FD_CLOEXEC) != 0)
        return false;
    for (int descriptor = 0; descriptor < DESCRIPTOR_LIMIT; descriptor++)
        if (descriptor != OWN_SOCKET)
            close(descriptor);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (open("/dev/null", O_RDWR) != descriptor)
            return false;
    return true;
}

bool companion_start(struct companion *companion, const struct invoker *invoker,
                     void (*serve)(int socket, const void *context), const void *context)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        setsockopt(ends[i], SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BYTES}, sizeof(int));
        setsockopt(ends[i], SOL_SOCKET, SO_RCVBUF, &(int){SOCKET_BYTES}, sizeof(int));
    }
    const pid_t pid = fork();
    if (pid == 0) {
        if (invoker_become(invoker) && cut_ties(ends[1]))
            serve(OWN_SOCKET, context);
        _exit(EXIT_SUCCESS);
    }
    const int code = errno;
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        errno = code;
        return false;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *companion = (struct companion){pid, ends[0]};
    return true;
}

void companion_exchange(struct companion *companion, struct buffer *unsent, int timeout_ms)
{
    struct buffer *received = &companion->received;
    const bool has_unsent = unsent && unsent->length;
    buffer_drop_front(received, companion->taken);
    companion->taken = 0;
    if (companion->has_ended)
        return;
    poll(&(struct pollfd){companion->socket, has_unsent ? POLLIN | POLLOUT : POLLIN, 0}, 1,
         timeout_ms);
    if (has_unsent) {
        const ssize_t count = send(companion->socket, unsent->data, unsent->length, MSG_NOSIGNAL);
        buffer_drop_front(unsent, (size_t)MAX(count, 0));
    }
    for (ssize_t count = 1; count > 0 && received->length < MAX_RECEIVED_BYTES;) {
        count = read(companion->socket, buffer_reserve(received, READ_BYTES), READ_BYTES);
        companion->has_ended = !count || (count < 0 && errno != EAGAIN && errno != EINTR);
        buffer_advance(received, (size_t)MAX(count, 0));
    }
}

bool companion_peek(struct companion *companion, struct recorder_message *message)
{
    const struct text rest = text_skip(buffer_text(&companion->received), companion->taken);
    struct message_head head;
    if (rest.length < sizeof head)
        return false;
    memcpy(&head, rest.data, sizeof head);
    companion->has_ended |= head.length > MAX_MESSAGE_BYTES;
    if (head.length > MIN(rest.length - sizeof head, MAX_MESSAGE_BYTES))
        return false;
    *message =
        (struct recorder_message){head.event, .bytes = {rest.data + sizeof head, head.length}};
    memcpy(message->numbers, head.numbers, sizeof head.numbers);
    return true;
}

void companion_take(struct companion *companion, const struct recorder_message *message)
{
    companion->taken += sizeof(struct message_head) + message->bytes.length;
}

/* One that is stuck in the kernel, as on a dead file server, cannot even be killed. */
void companion_stop(struct companion *companion)
{
    if (!companion->pid)
        return;
    close(companion->socket);
    kill(companion->pid, SIGKILL); /* which may have no group yet */
    kill(-companion->pid, SIGKILL);
    for (int ms = 0; ms < DEATH_MS && waitpid(companion->pid, NULL, WNOHANG) == 0; ms++)
        poll(NULL, 0, 1);
    buffer_clear(&companion->received);
    *companion = (struct companion){0};
}

void companion_add_message(struct buffer *replies, const struct recorder_message *message)
{
    struct message_head head = {message->event,
                                (uint32_t)MIN(message->bytes.length, MAX_MESSAGE_BYTES)};
    memcpy(head.numbers, message->numbers, sizeof head.numbers);
    buffer_add(replies, KEY_OF(head));
    buffer_add(replies, (struct text){message->bytes.data, head.length});
}

bool companion_reply(int socket, struct buffer *replies)
{
    for (struct text rest = buffer_text(replies); rest.length;) {
        const ssize_t count = send(socket, rest.data, rest.length, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        rest = text_skip(rest, (size_t)MAX(count, 0));
    }
    buffer_truncate(replies, 0);
    return true;
}
