//! A small C program, for tests that need a project that is quick to collect.

/// The source of a program that prints the expression `value`. Given the name of a file, it prints
/// the first byte of that file instead.
pub fn program(value: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>
        int first(char *name) {{ FILE *file = fopen(name, \"r\"); if (!file) exit(3); return fgetc(file); }}
        int value(void) {{ return {value}; }}
        int main(int count, char **words) {{ printf(\"%d\", count > 1 ? first(words[1]) : value()); return 0; }}\n"
    )
}
