/* The C library prints an XML document, and Expat parses it. */
#include "bench/traces/programs/input.h"

#include <expat.h>
#include <string.h>

static void add_price(void *total, const XML_Char *name, const XML_Char **attributes) {
    if (strcmp(name, "item") == 0)
        *(double *)total += strtod(attributes[3], NULL);
}

int main(void) {
    char *document = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&document, &size);
    char *text = read_text(1000000);
    uint64_t seed = 1;
    fputs("<list>", file);
    for (char *word = strtok(text, " \n"); word; word = strtok(NULL, " \n"))
        if (!strpbrk(word, "<>&\f") && next_fraction(&seed) < 0.4 && (unsigned char)*word < 128)
            fprintf(file, "<item id='%ld' price='%.2f'><name>%.1s &amp; co</name></item>\n",
                    word - text, 100 * next_fraction(&seed), word);
    fputs("</list>", file);
    fclose(file);

    double total = 0;
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetUserData(parser, &total);
    XML_SetStartElementHandler(parser, add_price);
    require(XML_Parse(parser, document, (int)size, XML_TRUE) == XML_STATUS_OK);
    free(text);
}
