// Makes the kernel allocate: `churn` opens and closes 200 pipes, and then `hoard` keeps 50 open.
#include <stdlib.h>
#include <unistd.h>

// A walk by frame pointers may miss the caller of a libc function, so that is this one.
static void open_pipe(int ends[2]) {
    if (pipe(ends) != 0)
        abort();
}

static void churn(void) {
    for (int i = 0; i < 200; i++) {
        int ends[2];
        open_pipe(ends);
        close(ends[0]);
        close(ends[1]);
    }
}

static void hoard(void) {
    for (int i = 0; i < 50; i++) {
        int ends[2];
        open_pipe(ends);
    }
}

int main(void) {
    churn();
    hoard();
    return 0;
}
