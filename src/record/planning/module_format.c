#include "record/planning/module_format.h"

#include "base/sort.h"

void module_file_add_region(struct module_file *file, uint64_t address, struct span bytes,
                            enum code_region_kind kind)
{
    struct code_image *image = &file->image;
    uint64_t offset = address - image->base;
    if (offset >= image->size || !bytes.size)
        return;
    bytes.size = min_u64(bytes.size, image->size - offset);
    vec_push(&image->regions, (struct code_region){(uint32_t)offset, kind, bytes});
}

void module_file_settle_regions(struct module_file *file)
{
    struct code_image *image = &file->image;
    vec_sort_by_leading_u32(&image->regions);
    size_t kept = 0;
    uint64_t end = 0;
    vec_each (region, &image->regions) {
        if (region->address >= end) {
            end = region->address + region->bytes.size;
            image->regions.items[kept++] = *region;
        }
    }
    image->regions.count = kept;
}

void image_add_if_code(const struct code_image *image, address_list *list, uint64_t linked)
{
    uint32_t address = code_image_address(image, linked);
    if (address && code_image_is_code(image, address))
        vec_push(list, address);
}

void image_scan_for_pointers(const struct code_image *image,
                             void (*visit)(void *context, uint64_t place, uint64_t value),
                             void *context)
{
    size_t size = image->convention->word_size;
    vec_each (region, &image->regions) {
        uint64_t start = image->base + region->address;
        for (size_t at = align_up(start, size) - start; at + size <= region->bytes.size;
             at += size) {
            uint64_t word = 0;
            if (size == sizeof word)
                memcpy(&word, region->bytes.data + at, sizeof word);
            else
                memcpy(&word, region->bytes.data + at, sizeof(uint32_t));
            if (code_image_address(image, word))
                visit(context, start + at, word);
        }
    }
}
