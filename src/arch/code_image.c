#include "arch/code_image.h"

#include "base/sort.h"

const struct code_region *code_image_region(const struct code_image *image, uint32_t address)
{
    size_t rank = count_up_to_u32(image->regions.items, image->regions.count,
                                  sizeof(struct code_region), address);
    const struct code_region *region = rank ? &image->regions.items[rank - 1] : nullptr;
    return region && address - region->address < region->bytes.size ? region : nullptr;
}

struct span code_image_bytes(const struct code_image *image, uint32_t address)
{
    const struct code_region *region = code_image_region(image, address);
    if (!region)
        return (struct span){};
    size_t offset = address - region->address;
    return (struct span){region->bytes.data + offset, region->bytes.size - offset};
}

bool code_image_is_code(const struct code_image *image, uint32_t address)
{
    const struct code_region *region = code_image_region(image, address);
    return region && region->kind == REGION_CODE;
}

void code_image_free(struct code_image *image)
{
    vec_free(&image->regions);
    vec_free(&image->ranges);
    vec_free(&image->entries);
    vec_free(&image->landing_pads);
    vec_free(&image->import_slots);
    vec_free(&image->relocated);
    vec_free(&image->fixed);
    vec_free(&image->pointers);
    vec_free(&image->labels);
    vec_free(&image->named);
}
