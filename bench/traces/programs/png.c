/* libpng and zlib encode a picture, and decode it. */
#include "bench/traces/programs/input.h"

#include <png.h>

enum {
    SIDE = 800,
    SIZE = 3 * SIDE * SIDE,
};

int main(void) {
    static png_byte picture[SIZE], file[2 * SIZE];
    uint64_t seed = 1;
    for (int i = 0; i < SIZE; i++)
        picture[i] = i % (3 * SIDE) * (i / (3 * SIDE)) / 2048 + (next_random(&seed) % 16 == 0);
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = SIDE, .height = SIDE, .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = sizeof file;
    require(png_image_write_to_memory(&image, file, &size, 0, picture, 0, NULL));
    require(png_image_begin_read_from_memory(&image, file, size));
    require(png_image_finish_read(&image, NULL, picture, 0, NULL));
}
