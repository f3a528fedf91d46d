// Sleeps with known causes. The main thread waits 100 ms for a pipe that a second thread writes,
// naps 50 ms while that thread spins on the same CPU, and then waits 60 ms for it to end.
#include <pthread.h>
#include <time.h>
#include <unistd.h>

static int ends[2];

static double now_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void nap(unsigned ms) {
    usleep(ms * 1000);
}

static void spin(int ms) {
    double end = now_ms() + ms;
    while (now_ms() < end)
        continue;
}

static void send_reply(void) {
    write(ends[1], "!", 1);
}

static void await_reply(void) {
    char reply;
    read(ends[0], &reply, 1);
}

static void *serve(void *unused) {
    nap(100);
    send_reply();
    spin(110);
    return unused;
}

int main(void) {
    pthread_t server;
    pipe(ends);
    pthread_create(&server, NULL, serve, NULL);
    await_reply();
    nap(50);
    pthread_join(server, NULL);
    return 0;
}
