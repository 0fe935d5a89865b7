#include "export/sink.h"

#include "os/output.h"

#include <errno.h>
#include <libdeflate.h>

enum { DRAIN_BYTES = 256 << 10, FAST_GZIP_FROM_BYTES = 8 << 20 };

bool sink_open(struct sink *sink, const char *path, bool is_gzipped, struct error *err)
{
    const char *suffix = strrchr(path, '.');
    *sink = (struct sink){
        .path = path,
        .file = os_output_open(path, err),
        .is_gzipped = is_gzipped || (suffix && strcmp(suffix, ".gz") == 0),
    };
    return sink->file;
}

static void write_out(struct sink *sink)
{
    if (sink->out.count && !sink->write_errno &&
        fwrite(sink->out.items, 1, sink->out.count, sink->file) != sink->out.count)
        sink->write_errno = errno;
    sink->out.count = 0;
}

// Compressed output is held to the end, because browsers read only a gzip file's first member.
void sink_drain(struct sink *sink)
{
    if (sink->out.count >= DRAIN_BYTES && !sink->is_gzipped)
        write_out(sink);
}

static void compress_out(struct sink *sink)
{
    struct buffer plain = sink->out;
    struct libdeflate_compressor *compressor =
        libdeflate_alloc_compressor(plain.count < FAST_GZIP_FROM_BYTES ? 6 : 1);
    if (!compressor) {
        sink->write_errno = ENOMEM;
        return;
    }
    sink->out = (struct buffer){};
    vec_reserve(&sink->out, libdeflate_gzip_compress_bound(compressor, plain.count));
    sink->out.count = libdeflate_gzip_compress(compressor, plain.items, plain.count,
                                               sink->out.items, sink->out.capacity);
    libdeflate_free_compressor(compressor);
    vec_free(&plain);
}

bool sink_close(struct sink *sink, bool is_whole, struct error *err)
{
    if (is_whole && sink->is_gzipped)
        compress_out(sink);
    if (is_whole)
        write_out(sink);
    vec_free(&sink->out);
    if (fclose(sink->file) != 0 && !sink->write_errno)
        sink->write_errno = errno;
    errno = sink->write_errno;
    if (is_whole && sink->write_errno)
        is_whole = error_set_errno(err, "cannot write %s", sink->path);
    return os_output_finish(sink->path, is_whole, err);
}
