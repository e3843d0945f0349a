#include "aicos/rewriter/job.h"

#include <stdarg.h>
#include <string.h>

static uint32_t place_of(const struct tw_job *job, size_t offset, CXString *file)
{
    unsigned line = 0;
    CXFile text = clang_getFile(job->unit, TW_UNIT_NAME);
    clang_getPresumedLocation(clang_getLocationForOffset(job->unit, text, (unsigned)offset), file,
                              &line, NULL);
    return line;
}

uint32_t tw_job_line(const struct tw_job *job, size_t offset)
{
    CXString file;
    const uint32_t line = place_of(job, offset, &file);
    const bool is_here = strcmp(clang_getCString(file), job->file) == 0;
    clang_disposeString(file);
    return is_here ? line : 0;
}

void tw_job_put_marker(const struct tw_job *job, size_t offset, struct tw_buffer *out)
{
    CXString file;
    tw_buffer_print(out, "\n# %u ", place_of(job, offset, &file));
    tw_text_put_literal(out, clang_getCString(file));
    tw_buffer_print(out, "\n");
    clang_disposeString(file);
}

bool tw_job_wants(const struct tw_job *job, enum tw_site_kind kind)
{
    return job->offers || job->tally.kinds >> kind & 1;
}

const struct tw_rule *tw_job_choose(struct tw_job *job, struct tw_site site)
{
    if (!job->offers)
        return tw_tally_choose(&job->tally, site);
    if (!job->failed && !tw_offers_add(job->offers, site, job->function, job->file))
        tw_job_run_out_of_memory(job);
    return NULL;
}

void tw_job_warn(const struct tw_job *job, uint32_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "tickwire: warning: %s:%u: ", job->file, line);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

void tw_job_run_out_of_memory(struct tw_job *job)
{
    job->failed = !tw_fail_memory(job->error);
}
