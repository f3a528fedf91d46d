// A library with a hidden sleep.
#include <unistd.h>

void crypto_init(void);

void crypto_init(void) {
    usleep(50000);
}
