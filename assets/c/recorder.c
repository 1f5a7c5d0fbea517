/* Linked into the program under test. It uses no stdio and no heap, which belong to that program.
   RTSCOPE_BYTES is the size of the record: a byte for each edge. Notes are appended to it, and so
   are stacks, unless RTSCOPE_NO_STACKS is defined. */

#if defined(__linux__) && !defined(RTSCOPE_NO_STACKS)
#define TAKES_STACKS
#define _GNU_SOURCE
#include <link.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unwind.h>
#endif

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#define LARGEST_PAGE 65536
#define WHOLE_PAGES ((RTSCOPE_BYTES + LARGEST_PAGE - 1) / LARGEST_PAGE * LARGEST_PAGE)

/* The first bytes of the record. */
enum { IS_MAPPED, NOTE_IS_LOST, WANTS_STACKS_OF_NOTES, UNFINISHED_STACKS };
/* What the byte of an edge holds. rtscope marks the entry of each changed function before the run. */
enum { CROSSED = 1, WANTS_STACK };

/* The file is mapped over this, so a probe is one store, and outlasts any kind of death. */
volatile char rtscope_hits[WHOLE_PAGES] __attribute__((aligned(LARGEST_PAGE)));

static const char *record;

__attribute__((constructor(101))) static void map_record(void) {
    static const char hit = CROSSED;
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

/* Appends a letter and two texts, each with its NUL. Returns whether all of it was written. */
static int append(int file, int kind, const char *first, const char *second) {
    char letter = (char)kind;
    struct iovec parts[3];

    parts[0].iov_base = &letter;
    parts[0].iov_len = 1;
    parts[1].iov_base = (void *)first;
    parts[1].iov_len = strlen(first) + 1;
    parts[2].iov_base = (void *)second;
    parts[2].iov_len = strlen(second) + 1;
    return writev(file, parts, 3) == (ssize_t)(1 + parts[1].iov_len + parts[2].iov_len);
}

#ifdef TAKES_STACKS

#define MAX_CALLS 2000
#define MAX_STACKS_OF_NOTES 1000
#define DIGITS (2 * sizeof(unsigned long))

/* A walk up the stack. */
struct walk {
    int file;
    int calls;
    int has_failed;
    /* What the stack belongs to, a space, and the address of the present call, both in hexadecimal. */
    char numbers[2 * DIGITS + 2];
};

/* The search for the file that holds an address. */
struct search {
    unsigned long address;
    /* Empty for the program itself. */
    const char *library;
    int is_first;
};

static void write_number(char *text, unsigned long number) {
    size_t digit;

    for (digit = DIGITS; digit > 0; digit--, number >>= 4) text[digit - 1] = "0123456789abcdef"[number & 15];
}

/* If this loaded file holds the address, makes that an address within the file. The program comes first. */
static int search_file(struct dl_phdr_info *loaded, size_t size, void *data) {
    struct search *search = data;
    unsigned long within = search->address - loaded->dlpi_addr;
    int part;

    (void)size;
    for (part = 0; part < loaded->dlpi_phnum; part++) {
        const ElfW(Phdr) *header = &loaded->dlpi_phdr[part];
        if (header->p_type == PT_LOAD && within - header->p_vaddr < header->p_memsz) {
            search->address = within;
            search->library = search->is_first ? "" : loaded->dlpi_name;
            return 1;
        }
    }
    search->is_first = 0;
    return 0;
}

static _Unwind_Reason_Code append_call(struct _Unwind_Context *context, void *data) {
    struct walk *walk = data;
    struct search search;
    int is_interrupted = 0;

    /* A return address lies after its call, and so perhaps in the next line. */
    search.address = _Unwind_GetIPInfo(context, &is_interrupted);
    if (!is_interrupted) search.address--;
    search.library = "generated code";
    search.is_first = 1;
    dl_iterate_phdr(search_file, &search);
    write_number(walk->numbers + DIGITS + 1, search.address);
    if (!append(walk->file, 'c', walk->numbers, search.library)) walk->has_failed = 1;
    return ++walk->calls < MAX_CALLS && !walk->has_failed ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* Appends each call, the innermost first, and then the name of the thread, which is empty for the first.
   `place` is where in the record the entry of the function lies, or where the note ends.

   A program that has overwritten its stack can die here. The count of unfinished stacks then stays
   above 0, and rtscope runs the test again without taking any. */
static void append_stack(int file, unsigned long place) {
    struct walk walk;
    char thread[17] = "";

    __sync_fetch_and_add(&rtscope_hits[UNFINISHED_STACKS], 1);
    memset(&walk, 0, sizeof walk);
    walk.file = file;
    write_number(walk.numbers, place);
    walk.numbers[DIGITS] = ' ';
    _Unwind_Backtrace(append_call, &walk);
    if (syscall(SYS_gettid) != getpid()) prctl(PR_GET_NAME, thread, 0, 0, 0);
    if (walk.has_failed || (walk.calls < MAX_CALLS && !append(file, 'e', walk.numbers, thread))) return;
    __sync_fetch_and_sub(&rtscope_hits[UNFINISHED_STACKS], 1);
}

static void append_stack_of_note(int file) {
    static int taken;

    if (rtscope_hits[WANTS_STACKS_OF_NOTES] && __sync_fetch_and_add(&taken, 1) < MAX_STACKS_OF_NOTES) {
        append_stack(file, (unsigned long)lseek(file, 0, SEEK_CUR));
    }
}

/* A function calls this as it is entered, if the byte of its entry wants a stack. */
void rtscope_enter(long edge) {
    int saved = errno;
    int file;

    if (!__sync_bool_compare_and_swap(&rtscope_hits[edge], WANTS_STACK, CROSSED)) return;
    file = open(record, O_WRONLY | O_APPEND);
    if (file >= 0) {
        append_stack(file, (unsigned long)edge);
        close(file);
    }
    errno = saved;
}

#else

#define append_stack_of_note(file) ((void)0)

void rtscope_enter(long edge) {
    (void)edge;
}

#endif

/* Appends the kind, the working folder and the name. */
const char *rtscope_note(int kind, const char *name) {
    char folder[4096];
    int saved = errno;
    int file;

    if (!name) return name;
    file = record && getcwd(folder, sizeof folder) ? open(record, O_WRONLY | O_APPEND) : -1;
    if (file >= 0 && append(file, kind, folder, name)) {
        append_stack_of_note(file);
    } else {
        rtscope_hits[NOTE_IS_LOST] = 1;
    }
    if (file >= 0) close(file);
    errno = saved;
    return name;
}
