/* Linked into builds with AddressSanitizer, which calls these. Fontconfig reaches the elements of
 * its patterns by offsets and not pointers, so the leak checker takes them for lost while pango
 * still holds them. */

// NOLINTBEGIN(bugprone-reserved-identifier)
const char *__lsan_default_suppressions(void);
const char *__lsan_default_options(void);

const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig.so";
}

const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}
// NOLINTEND(bugprone-reserved-identifier)
