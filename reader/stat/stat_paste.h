/* Undoes what terminals, locales, mail and web pages do to a line of perf stat's table. */
#pragma once

/* Without colours, and with ASCII for each kind of space and each mark in a number. The caller
 * frees it. */
char *td_plain_line(const char *line);

/* Past the quoting at the start of `line`. `margin` is what stood before the table's title, such as
 * a comment sign or a log's time stamp, whose digits may differ from line to line. */
const char *td_skip_margin(const char *line, const char *margin);
