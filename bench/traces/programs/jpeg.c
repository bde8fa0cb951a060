/* libjpeg-turbo encodes a picture, plainly and progressively, and decodes it. */
#include "bench/traces/programs/input.h"

#include <jpeglib.h>

enum {
    SIDE = 1536,
    COLOURS = 3,
};

static JSAMPLE picture[SIDE][SIDE * COLOURS];

static void encode(boolean progressive, unsigned char **bytes, unsigned long *size) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, bytes, size);
    jpeg.image_width = jpeg.image_height = SIDE;
    jpeg.input_components = COLOURS;
    jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    if (progressive)
        jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    for (int y = 0; y < SIDE; y++)
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){picture[y]}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
}

static void decode(const unsigned char *bytes, unsigned long size) {
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, bytes, size);
    jpeg_read_header(&jpeg, TRUE);
    jpeg_start_decompress(&jpeg);
    for (int y = 0; y < SIDE; y++)
        jpeg_read_scanlines(&jpeg, &(JSAMPROW){picture[y]}, 1);
    jpeg_finish_decompress(&jpeg);
    jpeg_destroy_decompress(&jpeg);
}

int main(void) {
    uint64_t seed = 1;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE * COLOURS; x++)
            picture[y][x] = x * y / 512 + (next_random(&seed) & 31);
    for (int progressive = FALSE; progressive <= TRUE; progressive++) {
        unsigned char *bytes = NULL;
        unsigned long size = 0;
        encode(progressive, &bytes, &size);
        decode(bytes, size);
        free(bytes);
    }
}
