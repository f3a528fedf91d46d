// Allocates 10 MB, writes its process id to the file "ready", and then sleeps on two threads.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *volatile block;

static void allocate(void) {
    for (int i = 0; i < 10000; i++) {
        block = malloc(1000);
        free(block);
    }
}

static void *nap_for_ever(void *unused) {
    sleep(1000);
    return unused;
}

static void wait_for_ever(void) {
    pause();
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, nap_for_ever, NULL);
    allocate();
    FILE *ready = fopen("ready", "w");
    fprintf(ready, "%d\n", getpid());
    fclose(ready);
    wait_for_ever();
    return 0;
}
