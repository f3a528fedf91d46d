#include "base/mapped_file.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_TOUCHED = 24 << 20 };

bool input_is_whole_file(const struct input *in) {
    if (in->lower || !in->file_size)
        return false;
    return lseek(in->fd, 0, SEEK_CUR) == (off_t)in->bytes_read;
}

void mapped_file_open(struct mapped_file *file, const struct input *in) {
    *file = (struct mapped_file){0};
    if (!input_is_whole_file(in))
        return;
    // Under `ulimit -v` a mapping would take the room that the work needs.
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY)
        return;
    const char *start = mmap(NULL, in->file_size, PROT_READ, MAP_PRIVATE, in->fd, 0);
    if (start != MAP_FAILED)
        file->bytes = (struct str){start, in->file_size};
}

void mapped_file_touch(struct mapped_file *file, size_t size) {
    file->touched += size;
    if (file->touched < MOST_TOUCHED)
        return;
    file->touched = 0;
    madvise((void *)file->bytes.ptr, file->bytes.len, MADV_DONTNEED);
}

bool mapped_file_holds(const struct mapped_file *file, struct str bytes) {
    return (uintptr_t)bytes.ptr - (uintptr_t)file->bytes.ptr < file->bytes.len;
}

void mapped_file_close(struct mapped_file *file) {
    if (file->bytes.len)
        munmap((void *)file->bytes.ptr, file->bytes.len);
    *file = (struct mapped_file){0};
}
