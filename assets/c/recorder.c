/* Linked into the program under test. It uses no stdio and no heap, which belong to that program.
   RTSCOPE_BYTES is the size of the record: a byte for each edge. Notes are appended to it. */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#define LARGEST_PAGE 65536
#define WHOLE_PAGES ((RTSCOPE_BYTES + LARGEST_PAGE - 1) / LARGEST_PAGE * LARGEST_PAGE)

enum { IS_MAPPED, NOTE_IS_LOST };

/* The file is mapped over this, so a probe is one store, and outlasts any kind of death. */
volatile char rtscope_hits[WHOLE_PAGES] __attribute__((aligned(LARGEST_PAGE)));

static const char *record;

__attribute__((constructor(101))) static void map_record(void) {
    static const char hit = 1;
    int saved = errno;
    int file;
    long edge;

    record = getenv("RTSCOPE_RECORD");
    file = record ? open(record, O_RDWR) : -1;
    if (file >= 0) {
        int is_whole = 1;
        /* Another constructor may have run first. */
        for (edge = 0; edge < RTSCOPE_BYTES; edge++) {
            if (rtscope_hits[edge] && pwrite(file, &hit, 1, edge) != 1) is_whole = 0;
        }
        if (is_whole && mmap((void *)rtscope_hits, RTSCOPE_BYTES, PROT_READ | PROT_WRITE,
                             MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED) {
            rtscope_hits[IS_MAPPED] = 1;
        }
        close(file);
    }
    errno = saved;
}

/* Appends the kind, the working folder and the name, the last two each with its NUL. */
const char *rtscope_note(int kind, const char *name) {
    char folder[4096];
    char letter = (char)kind;
    struct iovec parts[3];
    int saved = errno;
    int file;

    if (!name) return name;
    file = record && getcwd(folder, sizeof folder) ? open(record, O_WRONLY | O_APPEND) : -1;
    if (file >= 0) {
        parts[0].iov_base = &letter;
        parts[0].iov_len = 1;
        parts[1].iov_base = folder;
        parts[1].iov_len = strlen(folder) + 1;
        parts[2].iov_base = (void *)name;
        parts[2].iov_len = strlen(name) + 1;
        if (writev(file, parts, 3) != (ssize_t)(1 + parts[1].iov_len + parts[2].iov_len)) {
            rtscope_hits[NOTE_IS_LOST] = 1;
        }
        close(file);
    } else {
        rtscope_hits[NOTE_IS_LOST] = 1;
    }
    errno = saved;
    return name;
}
