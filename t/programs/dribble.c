// dribble SEED: copies standard input to a pipe, and pauses at random places near the start. Each
// pause lasts until the reader has taken every byte, so the reader sees exactly these pieces.
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { PAUSES = 24, LONGEST_PIECE = 1 << 16 };

static void wait_until_taken(void) {
    struct pollfd closed = {.fd = STDOUT_FILENO};
    int unread;
    while (ioctl(STDOUT_FILENO, FIONREAD, &unread) == 0 && unread > 0 && !poll(&closed, 1, 0))
        usleep(50);
}

int main(int argc, char **argv) {
    static char piece[LONGEST_PIECE];
    srand(argc > 1 ? (unsigned)atoi(argv[1]) : 0);
    for (int i = 0;; i++) {
        size_t size = LONGEST_PIECE;
        if (i < PAUSES)
            size = 1 + (size_t)rand() % (4U << i / 2);
        size = fread(piece, 1, size, stdin);
        if (!size || write(STDOUT_FILENO, piece, size) < 0)
            return 0;
        if (i < PAUSES)
            wait_until_taken();
    }
}
