// Works in a named thread, a signal handler, a forked child, a program that the child then
// executes, the vdso, and two libraries loaded in turn at one address.
// usage: family PROGRAM LIBRARY LIBRARY
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

static volatile unsigned long sink;

KEPT static void spin(void) {
    for (volatile long i = 0; i < 60000000; i++)
        continue;
}

KEPT static void *in_thread(void *unused) {
    prctl(PR_SET_NAME, "a worker");
    spin();
    return unused;
}

KEPT static void in_handler(int number) {
    spin();
    sink += (unsigned)number;
}

KEPT static void signal_self(void) {
    signal(SIGUSR1, in_handler);
    sink += (unsigned)raise(SIGUSR1);
}

KEPT static void in_child(char *program) {
    spin();
    execl(program, program, "100", (char *)NULL);
    _exit(1);
}

KEPT static void read_clock(void) {
    struct timespec now;
    for (int i = 0; i < 1000000; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
}

KEPT static void in_library(const char *path) {
    void *library = dlopen(path, RTLD_NOW), (*entry)(void);
    *(void **)&entry = dlsym(library, "entry");
    entry();
    dlclose(library);
}

int main(int argc, char **argv) {
    pthread_t thread;
    if (!fork())
        in_child(argv[1]);
    pthread_create(&thread, NULL, in_thread, NULL);
    signal_self();
    read_clock();
    for (int i = 2; i < argc; i++)
        in_library(argv[i]);
    pthread_join(thread, NULL);
    return wait(NULL) < 0;
}
