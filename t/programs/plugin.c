// A library whose one hot function is named by -DWORK.
#ifndef WORK
#define WORK work
#endif

void entry(void);

static void WORK(void) {
    for (volatile long i = 0; i < 40000000; i++)
        continue;
}

void entry(void) {
    WORK();
}
