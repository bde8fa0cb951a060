#include <stdio.h>

int main(void) {
    puts("tdreport " TD_VERSION);
    return 0;
}
